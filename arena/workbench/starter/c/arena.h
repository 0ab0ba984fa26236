/* What a strategy is given. The names follow the messages of the protocol's game.proto. */
#ifndef ARENA_H
#define ARENA_H

#include <stdbool.h>
#include <stdint.h>

/* Weakest first. NO_CARD is also a card that you did not see. */
typedef enum {
    NO_CARD, SPY, GUARD, PRIEST, BARON, HANDMAID, PRINCE, CHANCELLOR, KING, COUNTESS, PRINCESS
} Card;

typedef enum {
    OTHER_EVENT, DEALT, DREW, PLAYED, SAW, COMPARED, DISCARDED, SWAPPED, RETURNED, ELIMINATED,
    FORFEITED, SHOWED
} EventKind;

/* Seat 0 is a target too, so test `target != NOBODY`. */
enum { NOBODY = -1 };
enum { MAX_CARDS = 21, MAX_SEATS = 6, MAX_MOVES = 64, MAX_EVENTS = 128 };

typedef struct {
    int count;
    Card at[MAX_CARDS];
} Cards;

typedef struct {
    Card card;
    int target;
    Card guess;   /* a Guard's */
    Card keep;    /* with `bottom`, a Chancellor's second decision */
    Cards bottom;
} Move;

typedef struct {
    Cards discards;
    bool is_protected;
    bool out;
    int tokens;
    Card known_card; /* what you have seen this opponent hold, or NO_CARD */
} Player;

/* Each kind fills only some of the fields. */
typedef struct {
    EventKind kind;
    int seat, target, count;
    Card card, target_card, guess, by;
    Cards cards; /* those turned up in a forfeit, or those that your Chancellor returned */
} Event;

typedef struct {
    int seat;
    bool classic;      /* or else the 2019 edition */
    int tokens_to_win;
    Cards hand;        /* the card you held, then what you drew */
    Cards face_up;
    Cards unseen;      /* the cards that you cannot place */
    int deck_size;
    int move_count, player_count, event_count;
    Move moves[MAX_MOVES];
    Player players[MAX_SEATS];
    Event events[MAX_EVENTS]; /* this round's, oldest first */
} View;

typedef struct {
    uint32_t game; /* tells your open games apart */
    int time_limit_ms;
    View view;
} Turn;

/* You write this. It returns an index into turn->view.moves. */
int play(const Turn *turn);

/* A number from 0 to below 1. Use it instead of rand(), and your games can be played again. */
double random_fraction(void);

/* The value of `name` in a variant such as mine,care=0.3, or else `fallback`. Write "CARE". */
double parameter(const char *name, double fallback);

#endif
