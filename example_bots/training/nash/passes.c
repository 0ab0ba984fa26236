// The two passes over the graph: chances flow towards the end of the round, and values flow back.
// Both are exact. Nothing is sampled, so training gives the same result every time.

#include "positions.c"

#define EACH_CHOICE(choice, node) \
    for (Choice *choice = choices + (node)->first; choice < choices + (node)->end; choice++)
#define EACH_HAND(hand, node)                                                    \
    for (Choice *hand = choices + (node)->first; hand < choices + (node)->end; \
         hand += hand->choices)
#define OF_HAND(choice, hand) for (Choice *choice = hand; choice < hand + hand->choices; choice++)

static const Cards ONLY[8] = {{1},          {0, 1},          {0, 0, 1},          {0, 0, 0, 1},
                              {0, 0, 0, 0, 1}, {0, 0, 0, 0, 0, 1}, {0, 0, 0, 0, 0, 0, 1},
                              {0, 0, 0, 0, 0, 0, 0, 1}};

static float sum(Cards v) { return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7])); }

static Cards *cells(float *all, const Node *node) { return (Cards *)(all + CELLS * (node - nodes)); }

static Cards hidden_in(const Position *at) {
    Cards hidden;
    EACH(card) hidden[card] = at->hidden[card];
    return hidden;
}

// By the waiter's card: the chance that a mover who holds `held` draws `drawn`.
static Cards draw(const Position *at, int held, int drawn) {
    return ((float)(at->hidden[drawn] - (held == drawn)) - ONLY[drawn]) * (1.0f / (at->size - 2));
}

// The chance of each card, for a player who draws while the other holds `held`.
static Cards redraw(const Position *at, int held) {
    return (hidden_in(at) - ONLY[held]) * (1.0f / (at->size - 1));
}

// By the waiter's card: how likely the mover is to be choosing with this hand.
static Cards reach_of(const Position *at, const Cards *here, const Choice *hand) {
    int one = hand->played, other = hand->kept;
    Cards chance = here[one] * draw(at, one, other);
    return one == other ? chance : chance + here[other] * draw(at, other, one);
}

static void deal(float *all) {
    memset(all, 0, sizeof(float) * CELLS * node_count);
    for (int each = 0; each < start_count; each++) {
        Position at = position_of(starts[each].key);
        Cards *here = cells(all, nodes + slot(numbers, starts[each].key)->number);
        EACH(card) here[card] = redraw(&at, card) * (float)(starts[each].chance * at.hidden[card] / at.size);
    }
}

// The mover plays by `policy`, but at random for a share `slip` of moves.
static void flow_on(const Node *node, float *from, float *to, int policy, float slip) {
    Position at = position_of(node->key);
    Cards *here = cells(from, node);
    EACH(card) {
        Cards drawn = redraw(&at, card);
        here[card] += drawn * here[WAITER_DRAWS / 8][card];
        EACH(mover) here[mover][card] += drawn[mover] * here[MOVER_DRAWS / 8][card];
    }
    EACH_HAND(hand, node) {
        Cards chance = reach_of(&at, here, hand);
        OF_HAND(choice, hand) {
            Cards on = chance * ((1 - slip) * choice->chance[policy] + slip / hand->choices);
            EACH(theirs) if (choice->cell[theirs] >= CELLS) to[choice->cell[theirs]] += on[theirs];
        }
    }
}

// One player keeps to the USUAL policy, and the other to the CURRENT one. reach[p] is for the
// turns of the player with policy p.
static void flow(float current_slip, float usual_slip) {
    deal(reach[CURRENT]), deal(reach[USUAL]);
    for (Node *node = nodes + node_count - 1; node > nodes; node--) {
        flow_on(node, reach[CURRENT], reach[USUAL], CURRENT, current_slip);
        flow_on(node, reach[USUAL], reach[CURRENT], USUAL, usual_slip);
    }
}

// By the waiter's card: the mover's share of the round after `choice`.
static Cards worth(const Choice *choice, const float *next) {
    Cards theirs;
    EACH(card) theirs[card] = next[choice->cell[card]];
    return 1 - theirs;
}

// Fills in the node's values, from what each hand is worth. Below 1, `patience` shrinks them
// towards a half, so that a win now is better than a win later.
static void set_values(const Node *node, Cards hands[8][8], float *all, float patience) {
    Position at = position_of(node->key);
    Cards *here = cells(all, node), mover_draws = {0};
    EACH(held) {
        Cards total = {0};
        if (is_showdown(&at)) {
            EACH(theirs) total[theirs] = held > theirs ? 1 : held == theirs ? 0.5f : 0;
        } else if (at.hidden[held]) {
            EACH(drawn) if (at.hidden[drawn]) total += draw(&at, held, drawn) * hands[held][drawn];
        }
        here[held] = total = 0.5f + (total - 0.5f) * patience;
        here[WAITER_DRAWS / 8][held] = sum(redraw(&at, held) * total);
        mover_draws += total * ((float)at.hidden[held] - ONLY[held]);
    }
    here[MOVER_DRAWS / 8] = mover_draws * (1.0f / (at.size - 1));
}

static void flow_back(const Node *node, const float *next, float *all, int policy) {
    Cards hands[8][8] = {0};
    EACH_HAND(hand, node) {
        Cards total = {0};
        OF_HAND(choice, hand) total += worth(choice, next) * choice->chance[policy];
        hands[hand->played][hand->kept] = hands[hand->kept][hand->played] = total;
    }
    set_values(node, hands, all, 1);
}
