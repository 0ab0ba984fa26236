// Counterfactual regret minimisation, and the choice of which recent moves are worth remembering.

#include "passes.c"

// Many histories share a position. A player weighs them by how it usually plays, which stays fixed
// while it trains, and by how its opponent plays now. Slips keep every position in reach.
static const float OWN_SLIP = 0.03, OPPONENT_SLIP = 0.001, PATIENCE = 0.9999;

static void update(const Node *node, float regret_weight, float average_weight) {
    Position at = position_of(node->key);
    Cards hands[8][8] = {0}, worths[MOVES];
    EACH_HAND(hand, node) {
        Cards counterfactual = reach_of(&at, cells(reach[USUAL], node), hand), total = {0};
        float own = sum(reach_of(&at, cells(reach[CURRENT], node), hand));
        float gains[MOVES], expected = 0, regrets = 0;
        OF_HAND(choice, hand) {
            worths[choice->move] = worth(choice, value[0]);
            gains[choice->move] = sum(counterfactual * worths[choice->move]);
            expected += choice->chance[CURRENT] * gains[choice->move];
            choice->total += average_weight * own * choice->chance[CURRENT];
        }
        OF_HAND(choice, hand) {
            float regret = choice->regret + regret_weight * (gains[choice->move] - expected);
            regrets += choice->regret = regret > 0 ? regret : 0;
        }
        OF_HAND(choice, hand) {
            if (regrets > 1e-30f) choice->chance[CURRENT] = choice->regret / regrets;
            total += worths[choice->move] * choice->chance[CURRENT];
        }
        hands[hand->played][hand->kept] = hands[hand->kept][hand->played] = total;
    }
    set_values(node, hands, value[0], PATIENCE);
}

void start_training(void) {
    for (Choice *choice = choices; choice < choices + choice_count; choice++)
        choice->chance[CURRENT] = choice->chance[USUAL], choice->regret = choice->total = 0;
}

// One iteration of CFR+. Each position is updated in the light of those after it.
void iterate(float regret_weight, float average_weight) {
    flow(OPPONENT_SLIP, OWN_SLIP);
    for (Node *node = nodes + 1; node < nodes + node_count; node++)
        update(node, regret_weight, average_weight);
}

// The average of the iterations becomes the USUAL policy.
void adopt_average(void) {
    for (Choice *hand = choices; hand < choices + choice_count; hand += hand->choices) {
        float total = 0;
        OF_HAND(choice, hand) total += choice->total;
        OF_HAND(choice, hand)
            choice->chance[USUAL] = total > 0 ? choice->total / total : choice->chance[CURRENT];
    }
}

static void flow_in_self_play(void) {
    deal(reach[0]);
    for (Node *node = nodes + node_count - 1; node > nodes; node--)
        flow_on(node, reach[0], reach[0], USUAL, OWN_SLIP);
}

// A position that would remember one move more, and how often each player holds each card there.
typedef struct { Key key; float use; Cards mover, waiter; } Split;

static void tally(Split *split, const Position *at, int cell, float chance) {
    int card = cell % 8;
    split->mover += chance * (cell < 64 ? ONLY[cell / 8] : cell < WAITER_DRAWS ? redraw(at, card) : ONLY[card]);
    split->waiter += chance * (cell < WAITER_DRAWS ? ONLY[card] : redraw(at, card));
}

// A split is of use if it is common, and if it changes the odds of the players' cards.
static float use_of(const Split *split) {
    Cards *here = cells(reach[0], nodes + slot(numbers, remembered(split->key))->number);
    Cards mover, waiter = {0};
    EACH(card) mover[card] = sum(here[card]), waiter += here[card];
    float share = sum(split->mover) / sum(mover), change = 0;
    EACH(card) change += fabsf(split->waiter[card] - share * waiter[card]) +
                         fabsf(split->mover[card] - share * mover[card]) / 2;
    return change + 0.02f * sum(split->mover);
}

static int by_use(const void *one, const void *other) {
    const Split *a = one, *b = other;
    return a->use != b->use ? (a->use < b->use) - (a->use > b->use) : (a->key > b->key) - (a->key < b->key);
}

// Writes the keys of the most useful splits, and gives their number.
int best_splits(Key *keys, int most) {
    Slot *found = calloc(SLOTS, sizeof(Slot));
    Split *splits = calloc(SLOTS, sizeof(Split));
    int count = 0, cell;
    flow_in_self_play();
    for (Node *node = nodes + 1; node < nodes + node_count; node++) {
        Position at = position_of(node->key);
        EACH_CHOICE(choice, node) {
            Cards chance = reach_of(&at, cells(reach[0], node), choice) *
                           ((1 - OWN_SLIP) * choice->chance[USUAL] + OWN_SLIP / choice->choices);
            EACH(theirs) if (choice->cell[theirs] >= CELLS && chance[theirs] > 1e-11f) {
                Key key = play(node->key, choice->move, choice->kept, theirs, &cell);
                Key now = nodes[choice->cell[theirs] / CELLS].key;
                if (key == now) continue;
                while (without_oldest_move(key) != now) key = without_oldest_move(key);
                Slot *own = slot(found, key);
                if (!own->key) *own = (Slot){key, count}, splits[count++].key = key;
                Position next = position_of(key);
                tally(&splits[own->number], &next, cell, chance[theirs]);
            }
        }
    }
    for (int each = 0; each < count; each++) splits[each].use = use_of(&splits[each]);
    qsort(splits, count, sizeof(Split), by_use);
    if (count > most) count = most;
    for (int each = 0; each < count; each++) keys[each] = splits[each].key;
    free(found), free(splits);
    return count;
}

// Weights, as example_bots/nash/bot.py reads them: for each move and card kept, a byte for each position.
static size_t column(const Choice *choice) { return 8 * (choice->move - 1) + choice->kept; }

// A position that is not among `keys` plays as the one that it was split from.
void set_weights(const Key *keys, int count, const uint8_t *weights, int policy) {
    Slot *places = calloc(SLOTS, sizeof(Slot));
    for (int each = 0; each < count; each++) *slot(places, keys[each]) = (Slot){keys[each], each};
    for (Node *node = nodes + 1; node < nodes + node_count; node++) {
        Key key = node->key;
        while (can_forget(key) && !slot(places, key)->key) key = without_oldest_move(key);
        const uint8_t *own = weights + slot(places, key)->number;
        EACH_HAND(hand, node) {
            float total = 0;
            OF_HAND(choice, hand) total += own[column(choice) * count];
            OF_HAND(choice, hand) choice->chance[policy] = own[column(choice) * count] / total;
        }
    }
    free(places);
}

// Rounds the USUAL policy to 32nds, and more coarsely with a hand that is seldom met, to save space.
void get_weights(uint8_t *weights, float seldom) {
    size_t count = node_count - 1;
    flow_in_self_play();
    for (Node *node = nodes + 1; node < nodes + node_count; node++) {
        Position at = position_of(node->key);
        EACH_HAND(hand, node) {
            float met = sum(reach_of(&at, cells(reach[0], node), hand)), owed[MOVES];
            int parts = met > 100 * seldom ? 32 : met > 10 * seldom ? 8 : met > seldom ? 4 : 2;
            OF_HAND(choice, hand) owed[choice->move] = parts * choice->chance[USUAL];
            for (int part = 0; part < parts; part++) {
                Choice *most = hand;
                OF_HAND(choice, hand) if (owed[choice->move] > owed[most->move]) most = choice;
                owed[most->move]--;
                weights[column(most) * count + (node - nodes - 1)] += 32 / parts;
            }
        }
    }
}

// For each pair of cards, a byte for each position: the mover's share of the round, out of `whole`,
// when both keep to the USUAL policy.
void get_values(uint8_t *values, int whole) {
    size_t count = node_count - 1;
    for (Node *node = nodes + 1; node < nodes + node_count; node++) {
        Position at = position_of(node->key);
        flow_back(node, value[0], value[0], USUAL);
        EACH(held) EACH(theirs)
            if (at.hidden[held] && (at.mover == UNKNOWN || at.mover == held) &&
                could_wait_with(&at, theirs, held, UNKNOWN))
                values[(8 * held + theirs) * count + (node - nodes - 1)] =
                    lroundf(whole * cells(value[0], node)[held][theirs]);
    }
}
