/* A Love Letter bot. It gives each legal move a score, and plays one of the best.
 *
 * Standard output is for the referee. Print with fprintf(stderr, ...), which `arena play` shows.
 */
#include <stdio.h>

#include "arena.h"

/* The card that stays in your hand after `move`. */
static Card kept_card(const Move *move, const View *view) {
    if (move->keep != NO_CARD) return move->keep;
    return move->card == view->hand.at[0] ? view->hand.at[1] : view->hand.at[0];
}

/* The chance that `seat` holds a card from `lowest` to `highest`. */
static double chance(const View *view, int seat, int lowest, int highest) {
    int known = view->players[seat].known_card, matches = 0;
    if (known != NO_CARD) return lowest <= known && known <= highest;
    for (int i = 0; i < view->unseen.count; i++) {
        int card = view->unseen.at[i];
        matches += lowest <= card && card <= highest;
    }
    return (double)matches / view->unseen.count;
}

/* How good `move` is, where putting an opponent out is 1. This is the part to improve. */
static double score(const Move *move, const View *view, double care) {
    Card kept = kept_card(move, view);
    double holding = kept / 100.0; /* the strongest card wins if the pile runs out */
    if (move->card == PRINCESS) return -10;
    if (move->target == NOBODY) return holding;
    if (move->target == view->seat) return kept == PRINCESS ? -10 : -0.1;
    switch (move->card) {
    case GUARD:
        return holding + chance(view, move->target, move->guess, move->guess);
    case BARON:
        return holding + chance(view, move->target, SPY, kept - 1) -
               care * chance(view, move->target, kept + 1, PRINCESS);
    case PRINCE:
        return holding + chance(view, move->target, PRINCESS, PRINCESS);
    default:
        return holding;
    }
}

int play(const Turn *turn) {
    const View *view = &turn->view;
    double care = parameter("CARE", 2), best_score = 0;
    int best = 0;
    for (int i = 0; i < view->move_count; i++) {
        /* The speck of chance decides between equal moves. */
        double value = score(&view->moves[i], view, care) + random_fraction() / 1e6;
        if (i == 0 || value > best_score) {
            best = i;
            best_score = value;
        }
    }
    return best;
}
