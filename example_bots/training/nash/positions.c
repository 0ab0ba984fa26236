// The two-player classic round as a graph of positions, with rules of its own for speed.
//
// With two players, whatever a Priest, Baron or King shows is known to both. So a round is a public
// position, and one hidden card for each player. Positions, their keys and the numbers of moves are
// those of example_bots/nash/bot.py. Cards count from 0 here.

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EACH(card) for (int card = 0; card < 8; card++)

enum { GUARD, PRIEST, BARON, HANDMAID, PRINCE, KING, COUNTESS, PRINCESS, UNKNOWN = -1 };
// Moves 2 to 8 are the Guard's guesses.
enum { NO_GUESS = 1, LOOK = 9, COMPARE, HIDE, DISCARD_THEIRS, DISCARD_MINE, SWAP, PASS, MOVES };
static const int PLAYED[MOVES] = {[LOOK] = PRIEST, BARON, HANDMAID, PRINCE, PRINCE, KING, COUNTESS};

// A position has a cell for each `8 * mover's card + waiter's card`. After a Prince, one of them
// has yet to draw, and the cell tells only the other's card. Position 0 holds the ends of a round,
// named for the player who has just moved.
enum { MOVER_DRAWS = 64, WAITER_DRAWS = 72, CELLS = 80 };
enum { IMPOSSIBLE, WON, LOST };

typedef uint64_t Key;
typedef float Cards __attribute__((vector_size(32), aligned(4)));  // a number for each card

typedef struct {
    int size, hidden[8];  // the cards that are not face up, before the mover draws
    int mover, waiter;    // their cards, if shown
    uint32_t recent;      // four bits for each move remembered, the latest highest
} Position;

enum { CURRENT, USUAL };
typedef struct {
    int32_t cell[8];  // where it leads, by the waiter's card
    float chance[2], regret, total;
    uint8_t move, played, kept, choices;  // the `choices` with one hand are stored together
} Choice;

typedef struct { Key key; int first, end; } Node;

// Nodes are in order of key, so each comes after all that it leads to.
Node *nodes;
Choice *choices;
int node_count, choice_count;
static Position whole_deck;
static int face_up;

static Key key_of(const Position *at) {
    Key key = at->size;
    EACH(card) key = key << 3 | at->hidden[card];
    return ((key << 4 | (at->mover + 1)) << 4 | (at->waiter + 1)) << 28 | at->recent;
}

static Position position_of(Key key) {
    Position at = {key >> 60, {0}, (key >> 32 & 15) - 1, (key >> 28 & 15) - 1, key & 0xFFFFFFF};
    EACH(card) at.hidden[card] = key >> (57 - 3 * card) & 7;
    return at;
}

static int is_showdown(const Position *at) { return at->size <= 3; }

static Key without_oldest_move(Key key) { return key & ~(15ull << (__builtin_ctzll(key) & ~3)); }

// A Handmaid is never forgotten while she protects.
static int can_forget(Key key) { return (key & 0xFFFFFFF) && (key & 0xFFFFFFF) != HIDE << 24; }

// A hash table from keys to numbers above 0.
enum { SLOTS = 1 << 24 };
typedef struct { Key key; int number; } Slot;

static Slot *slot(Slot *table, Key key) {
    uint32_t at = key * 0x9E3779B97F4A7C15ull >> 40;
    while (table[at].key && table[at].key != key) at = (at + 1) % SLOTS;
    return &table[at];
}

static Slot *numbers;

static Key remembered(Key key) {
    while (can_forget(key) && !slot(numbers, key)->key) key = without_oldest_move(key);
    return key;
}

// The rules. Gives the next position's key, with nothing more forgotten, and its cell. If the move
// ends the round, the key is 0.
Key play(Key key, int move, int kept, int theirs, int *cell) {
    Position at = position_of(key);
    int played = PLAYED[move], open = at.recent >> 24 != HIDE, discarded = UNKNOWN;
    int my_shown = at.mover == played ? UNKNOWN : at.mover, their_shown = at.waiter;
    *cell = 8 * theirs + kept;
    if (move == DISCARD_MINE) {
        if (kept == PRINCESS) return *cell = LOST, 0;
        discarded = kept, my_shown = UNKNOWN, *cell = WAITER_DRAWS + theirs;
    } else if (move == DISCARD_THEIRS) {
        if (theirs == PRINCESS) return *cell = WON, 0;
        discarded = theirs, their_shown = UNKNOWN, *cell = MOVER_DRAWS + kept;
    } else if (played == GUARD && move != NO_GUESS && move - 1 == theirs) {
        return *cell = WON, 0;
    } else if (open && move == LOOK) {
        their_shown = theirs;
    } else if (open && move == COMPARE) {
        if (kept != theirs) return *cell = kept > theirs ? WON : LOST, 0;
        my_shown = their_shown = kept;
    } else if (open && move == SWAP) {
        my_shown = theirs, their_shown = kept, *cell = 8 * kept + theirs;
    }
    at.hidden[played]--, at.size--;
    if (discarded != UNKNOWN) at.hidden[discarded]--, at.size--;
    at.mover = their_shown, at.waiter = my_shown, at.recent = move << 24 | at.recent >> 4;
    if (is_showdown(&at)) at.mover = at.waiter = UNKNOWN, at.recent = 0;
    return key_of(&at);
}

// Every guess of a card that is face up is the one move NO_GUESS. Nobody plays the Princess.
static int is_legal(const Position *at, int move, int kept) {
    int open = at->recent >> 24 != HIDE, all_hidden = 1;
    if (kept == COUNTESS && (PLAYED[move] == PRINCE || PLAYED[move] == KING)) return 0;
    EACH(card) all_hidden &= card == GUARD || at->hidden[card];
    if (move == NO_GUESS) return !open || !all_hidden;
    if (move < LOOK) return open && at->hidden[move - 1];
    return open || move != DISCARD_THEIRS;
}

static int could_wait_with(const Position *at, int card, int one, int other) {
    return at->hidden[card] > (card == one) + (card == other) &&
           (at->waiter == UNKNOWN || at->waiter == card);
}

static int list_choices(const Position *at, Choice *list) {
    int count = 0;
    if (is_showdown(at)) return 0;
    EACH(high) for (int low = 0; low <= high; low++) {
        int first = count, possible = 0;
        EACH(theirs) possible |= could_wait_with(at, theirs, low, high);
        if (!possible || !at->hidden[high] || at->hidden[low] <= (low == high)) continue;
        if (at->mover != UNKNOWN && at->mover != low && at->mover != high) continue;
        for (int move = 1; move < MOVES; move++) {
            int played = PLAYED[move], kept = low + high - played;
            if ((played == low || played == high) && is_legal(at, move, kept))
                list[count++] = (Choice){.move = move, .played = played, .kept = kept};
        }
        for (int each = first; each < count; each++) {
            list[each].choices = count - first;
            list[each].chance[USUAL] = 1.0f / (count - first);
        }
    }
    return count;
}

// The first positions, one for each set of face-up cards, and how likely each is.
static struct { Key key; double chance; } starts[512];
static int start_count;

static void lay_face_up(Position at, int left, double chance) {
    if (!left) {
        int each = 0;
        while (each < start_count && starts[each].key != key_of(&at)) each++;
        if (each == start_count) starts[start_count].chance = 0, start_count++;
        starts[each].key = key_of(&at), starts[each].chance += chance;
        return;
    }
    EACH(card) if (at.hidden[card]) {
        Position next = at;
        next.hidden[card]--, next.size--;
        lay_face_up(next, left - 1, chance * at.hidden[card] / at.size);
    }
}

static void discover(Key key) {
    Slot *own = slot(numbers, key);
    if (own->number) return;
    *own = (Slot){key, 1};
    nodes[node_count++].key = key;
    Position at = position_of(key);
    Choice list[8 * MOVES];
    int count = list_choices(&at, list), cell;
    Key last = 0;
    choice_count += count;
    for (Choice *choice = list; choice < list + count; choice++)
        EACH(theirs) if (could_wait_with(&at, theirs, choice->played, choice->kept)) {
            Key next = play(key, choice->move, choice->kept, theirs, &cell);
            if (next && next != last) discover(remembered(last = next));
        }
}

static int by_key(const void *one, const void *other) {
    Key a = ((const Node *)one)->key, b = ((const Node *)other)->key;
    return (a > b) - (a < b);
}

static void link_choices(Node *node) {
    Position at = position_of(node->key);
    node->first = node[-1].end;
    node->end = node->first + list_choices(&at, choices + node->first);
    Key last = 0;
    int number = 0, cell;
    for (Choice *choice = choices + node->first; choice < choices + node->end; choice++)
        EACH(theirs) if (could_wait_with(&at, theirs, choice->played, choice->kept)) {
            Key next = play(node->key, choice->move, choice->kept, theirs, &cell);
            if (next != last) number = next ? slot(numbers, remembered(next))->number : 0;
            last = next;
            choice->cell[theirs] = CELLS * number + cell;
        }
}

// For each cell, twice over: how likely it is, and the mover's share of the round from there.
static float *reach[2], *value[2];

// Makes the graph in which recent moves are remembered only in the positions `keys`.
void build(const int *deck, int laid_face_up, const Key *keys, int count) {
    whole_deck = (Position){.mover = UNKNOWN, .waiter = UNKNOWN}, face_up = laid_face_up;
    EACH(card) whole_deck.size += whole_deck.hidden[card] = deck[card];
    start_count = 0;
    lay_face_up(whole_deck, face_up, 1);

    free(numbers), free(nodes), free(choices);
    numbers = calloc(SLOTS, sizeof(Slot)), nodes = calloc(SLOTS, sizeof(Node));
    for (int each = 0; each < count; each++) slot(numbers, keys[each])->key = keys[each];
    node_count = 1, choice_count = 0;
    for (int each = 0; each < start_count; each++) discover(starts[each].key);
    qsort(nodes, node_count, sizeof(Node), by_key);
    for (int n = 1; n < node_count; n++) slot(numbers, nodes[n].key)->number = n;
    choices = calloc(choice_count, sizeof(Choice));
    for (int n = 1; n < node_count; n++) link_choices(&nodes[n]);
    for (int side = 0; side < 2; side++) {
        free(reach[side]), free(value[side]);
        reach[side] = calloc(node_count, CELLS * sizeof(float));
        value[side] = calloc(node_count, CELLS * sizeof(float));
        value[side][LOST] = 1;
    }
}

void get_keys(Key *keys) {
    for (int n = 1; n < node_count; n++) keys[n - 1] = nodes[n].key;
}
