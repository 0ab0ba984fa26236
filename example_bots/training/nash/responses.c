// How much can be won from the USUAL policy: exactly, and by a policy that a bot can play.

#include "cfr.c"

// 1. The exact best response, which forgets nothing.
//
// All that it needs of the past is `odds`: for each card, how well the opponent's holding it
// explains their moves. The results are by the responder's card x, and are sums over the
// opponent's card y of odds[y] * (the hidden copies of y, less x) * the responder's share.

static Cards respond(int node, int moving, Cards odds);

// Once the opponent's card is shown or newly drawn, the past tells nothing, so one answer serves.
static Cards (*settled)[2];
static uint8_t (*is_settled)[2];

static Cards shares_when_settled(int node, int moving) {
    if (!is_settled[node][moving]) {
        Position at = position_of(nodes[node].key);
        int shown = moving ? at.waiter : at.mover;
        Cards odds = shown == UNKNOWN ? (Cards){0} + 1 : ONLY[shown];
        Cards found = respond(node, moving, odds), weight = odds * hidden_in(&at);
        EACH(mine) found[mine] = sum(weight) > odds[mine] ? found[mine] / (sum(weight) - odds[mine]) : 0;
        settled[node][moving] = found, is_settled[node][moving] = 1;
    }
    return settled[node][moving];
}

// The responder's share in `cell`, or -1 if that depends on the odds. It is to move if `moving`.
static float plain_share(int cell, int moving) {
    int node = cell / CELLS, within = cell % CELLS;
    if (!node) return (cell == LOST) == moving;
    Key key = nodes[node].key;
    int i_draw = within / 8 == (moving ? MOVER_DRAWS : WAITER_DRAWS) / 8;
    int mine = within < 64 && moving ? within / 8 : within % 8;
    // The responder has no turn left.
    if (key >> 60 <= (moving ? 3 : 4)) return moving ? value[0][cell] : 1 - value[0][cell];
    if (within >= 64 && !i_draw) return shares_when_settled(node, moving)[mine];
    if (!(key >> (moving ? 28 : 32) & 15)) return -1;
    if (!i_draw) return shares_when_settled(node, moving)[mine];
    Position at = position_of(key);
    return sum(redraw(&at, within % 8) * shares_when_settled(node, moving));
}

// What one move leads to, by the responder's card. `by_kept` are its choices, and `odds` are for
// the opponent's card once the move is chosen.
static Cards after_move(const Position *at, Choice *const *by_kept, int moving, Cards odds, int played) {
    Cards found = {0}, carried = {0}, left = hidden_in(at) - ONLY[played], later = {0};
    int open[8] = {0}, last = 0;
    EACH(kept) if (by_kept[kept]) EACH(waiter) {
        int cell = by_kept[kept]->cell[waiter];
        int mine = moving ? kept : waiter, theirs = moving ? waiter : kept;
        if (!cell || !odds[theirs]) continue;
        float share = plain_share(cell, !moving);
        if (share < 0) open[mine] = cell, carried[theirs] = odds[theirs];
        else found[mine] += odds[theirs] * (left[theirs] - (mine == theirs)) * share;
    }
    EACH(mine) if (open[mine]) {
        int node = open[mine] / CELLS;
        if (node != last) later = respond(last = node, !moving, carried);
        if (open[mine] % CELLS < 64) {
            found[mine] += later[mine];
        } else {
            Position next = position_of(nodes[node].key);
            found[mine] += sum(hidden_in(&next) * later) / (next.size - 1);
        }
    }
    return found;
}

// The responder's turn is not followed by another, so `value` knows the rest.
static Cards last_turn(const Node *node, const Position *at, Cards odds) {
    Cards hidden = hidden_in(at), found = {0};
    EACH_HAND(hand, node) {
        int one = hand->played, other = hand->kept;
        Cards weights = odds * (hidden - ONLY[one] - ONLY[other]);
        float best = 0;
        OF_HAND(choice, hand) {
            float gain = sum(weights * worth(choice, value[0]));
            if (gain > best) best = gain;
        }
        found += ONLY[one] * (best * (hidden[other] - (one == other)));
        if (one != other) found += ONLY[other] * (best * hidden[one]);
    }
    return found * (1.0f / (at->size - 2));
}

static Cards search(const Node *node, const Position *at, int moving, Cards odds) {
    Choice *by_move[MOVES][8] = {0};
    Cards kept_odds[MOVES] = {0}, hidden = hidden_in(at), found = {0}, best[8] = {0};
    int made = 0;
    EACH_CHOICE(choice, node) {
        int played = choice->played, kept = choice->kept;
        float chance = choice->chance[USUAL] * (odds[played] + (played != kept) * odds[kept]);
        if (!moving && !chance) continue;
        by_move[choice->move][kept] = choice, made |= 1 << choice->move;
        kept_odds[choice->move][kept] = chance;
    }
    for (int move = 1; move < MOVES; move++) if (made >> move & 1) {
        int played = PLAYED[move];
        Cards after = after_move(at, by_move[move], moving, moving ? odds : kept_odds[move], played);
        if (!moving) found += after * (hidden[played] - ONLY[played]);
        else EACH(kept) if (after[kept] > best[played][kept]) best[played][kept] = best[kept][played] = after[kept];
    }
    if (moving) EACH(held) found[held] = sum((hidden - ONLY[held]) * best[held]);
    return found * (1.0f / (at->size - 2));
}

// Many histories give the same odds, so the latest answers are kept.
enum { ANSWERS = 1 << 24 };
static struct { Cards odds, found; int place; } *answers;

static Cards respond(int node, int moving, Cards odds) {
    Position at = position_of(nodes[node].key);
    if (moving && at.size <= 5) return last_turn(&nodes[node], &at, odds);
    EACH(card) if (!at.hidden[card]) odds[card] = 0;
    float scale = sum(odds);
    int place = 2 * node + moving;
    uint64_t hash = place, words[4];
    odds = (odds / scale + 8) - 8;  // to the nearest millionth, so that rounding hides no repeat
    memcpy(words, &odds, sizeof odds);
    for (int each = 0; each < 4; each++) hash = ((hash ^ hash >> 29) + words[each]) * 0x9E3779B97F4A7C15ull;
    __auto_type answer = &answers[hash >> 40];
    if (answer->place != place || memcmp(&answer->odds, &odds, sizeof odds)) {
        Cards found = search(&nodes[node], &at, moving, odds);
        answer->odds = odds, answer->found = found, answer->place = place;
    }
    return answer->found * scale;
}

// Its share of rounds, when each player starts half of them. The sets of face-up cards are divided
// among `parts`, whose results add up to the whole.
double best_response(int part, int parts) {
    double share = 0;
    answers = calloc(ANSWERS, sizeof *answers);
    settled = calloc(node_count, sizeof *settled), is_settled = calloc(node_count, sizeof *is_settled);
    for (Node *node = nodes + 1; node->key >> 60 <= 4; node++) flow_back(node, value[0], value[0], USUAL);
    for (int each = part; each < start_count; each += parts) {
        Position at = position_of(starts[each].key);
        int node = slot(numbers, starts[each].key)->number;
        Cards shares = shares_when_settled(node, 0) + shares_when_settled(node, 1);
        share += starts[each].chance * sum(hidden_in(&at) * shares) / at.size / 2;
    }
    free(answers), free(settled), free(is_settled);
    return share;
}

// 2. A responder that remembers no more than the positions do. It is the CURRENT policy.

// One step of policy iteration. Gives the responder's share of rounds.
double improve_responder(void) {
    flow(OWN_SLIP, OPPONENT_SLIP);
    for (Node *node = nodes + 1; node < nodes + node_count; node++) {
        Position at = position_of(node->key);
        EACH_HAND(hand, node) {
            Cards chance = reach_of(&at, cells(reach[CURRENT], node), hand);
            Choice *best = hand;
            float most = -1;
            OF_HAND(choice, hand) {
                float gain = sum(chance * worth(choice, value[USUAL]));
                if (gain > most) most = gain, best = choice;
            }
            OF_HAND(choice, hand) choice->chance[CURRENT] = choice == best;
        }
        flow_back(node, value[USUAL], value[CURRENT], CURRENT);
        flow_back(node, value[CURRENT], value[USUAL], USUAL);
    }
    double share = 0.5;
    deal(reach[0]);
    for (size_t cell = CELLS; cell < (size_t)CELLS * node_count; cell++)
        share += reach[0][cell] * (value[CURRENT][cell] - value[USUAL][cell]) / 2;
    return share;
}

void adopt_responder(void) {
    for (Choice *choice = choices; choice < choices + choice_count; choice++)
        choice->chance[USUAL] = choice->chance[CURRENT];
}
