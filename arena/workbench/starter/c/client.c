/* Reads each turn from standard input, calls play(), and prints the answer. You need not edit it.
 *
 * It reads only the JSON that the referee writes, and skips keys that it does not know.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arena.h"

static const char *const CARDS[] = {
    "CARD_UNSPECIFIED", "CARD_SPY", "CARD_GUARD", "CARD_PRIEST", "CARD_BARON", "CARD_HANDMAID",
    "CARD_PRINCE", "CARD_CHANCELLOR", "CARD_KING", "CARD_COUNTESS", "CARD_PRINCESS", NULL};
static const char *const EVENTS[] = {
    "", "dealt", "drew", "played", "saw", "compared", "discarded", "swapped", "returned",
    "eliminated", "forfeited", "showed", NULL};

static char line[1 << 20];
static char *at;        /* how far the line has been read */
static const char *key; /* of the value that comes next */
static uint64_t seed;

static void skip_spaces(void) {
    while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n') at++;
}

static const char *read_text(void) {
    skip_spaces();
    char *start = *at ? ++at : at;
    while (*at && *at != '"') at += *at == '\\' && at[1] ? 2 : 1;
    if (*at) *at++ = '\0';
    return start;
}

/* Steps to the next item of a list or an object. At its end, it steps out and returns false. */
static bool next_item(void) {
    skip_spaces();
    char mark = *at;
    if (!mark) return false;
    at++;
    if (mark == ']' || mark == '}') return false;
    skip_spaces();
    return *at == ']' || *at == '}' ? (at++, false) : true;
}

static bool next_key(void) {
    if (!next_item()) return false;
    key = read_text();
    skip_spaces();
    if (*at == ':') at++;
    skip_spaces();
    return true;
}

static bool is(const char *name) { return key[0] == name[0] && strcmp(key, name) == 0; }

static void skip_value(void) {
    if (*at == '{') while (next_key()) skip_value();
    else if (*at == '[') while (next_item()) skip_value();
    else if (*at == '"') read_text();
    else at += strcspn(at, ",]}");
}

static long long read_number(void) { return strtoll(at, &at, 10); }

static bool read_bool(void) {
    bool value = *at == 't';
    skip_value();
    return value;
}

static int index_of(const char *name, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (strcmp(name, names[i]) == 0) return i;
    return 0;
}

static Card read_card(void) { return (Card)index_of(read_text(), CARDS); }

static void read_cards(Cards *cards) {
    while (next_item())
        if (cards->count < MAX_CARDS) cards->at[cards->count++] = read_card();
        else skip_value();
}

static void read_move(Move *move) {
    *move = (Move){.target = NOBODY};
    while (next_key())
        if (is("card")) move->card = read_card();
        else if (is("target")) move->target = (int)read_number();
        else if (is("guess")) move->guess = read_card();
        else if (is("keep")) move->keep = read_card();
        else if (is("bottom")) read_cards(&move->bottom);
        else skip_value();
}

static void read_legal(View *view) {
    while (next_key()) {
        if (!is("moves")) skip_value();
        else while (next_item())
            if (view->move_count < MAX_MOVES) read_move(&view->moves[view->move_count++]);
            else skip_value();
    }
}

static void read_player(Player *player) {
    while (next_key())
        if (is("discards")) read_cards(&player->discards);
        else if (is("protected")) player->is_protected = read_bool();
        else if (is("out")) player->out = read_bool();
        else if (is("tokens")) player->tokens = (int)read_number();
        else if (is("knownCard")) player->known_card = read_card();
        else skip_value();
}

static void read_event(Event *event) {
    *event = (Event){.target = NOBODY};
    while (next_key()) {
        event->kind = (EventKind)index_of(key, EVENTS);
        while (next_key())
            if (is("seat")) event->seat = (int)read_number();
            else if (is("target")) event->target = (int)read_number();
            else if (is("count")) event->count = (int)read_number();
            else if (is("card")) event->card = read_card();
            else if (is("targetCard")) event->target_card = read_card();
            else if (is("guess")) event->guess = read_card();
            else if (is("by")) event->by = read_card();
            else if (is("cards") || is("bottom")) read_cards(&event->cards);
            else skip_value();
    }
}

static void read_rules(View *view) {
    while (next_key())
        if (is("edition")) view->classic = strcmp(read_text(), "EDITION_CLASSIC") == 0;
        else if (is("tokens")) view->tokens_to_win = (int)read_number();
        else skip_value();
}

static void read_view(View *view) {
    while (next_key()) {
        if (is("seat")) view->seat = (int)read_number();
        else if (is("rules")) read_rules(view);
        else if (is("hand")) read_cards(&view->hand);
        else if (is("legal")) read_legal(view);
        else if (is("faceUp")) read_cards(&view->face_up);
        else if (is("unseen")) read_cards(&view->unseen);
        else if (is("deckSize")) view->deck_size = (int)read_number();
        else if (is("players")) {
            while (next_item())
                if (view->player_count == MAX_SEATS) skip_value();
                else read_player(&view->players[view->player_count++]);
        } else if (is("events")) {
            while (next_item())
                if (view->event_count == MAX_EVENTS) skip_value();
                else read_event(&view->events[view->event_count++]);
        } else skip_value();
    }
}

static void read_turn(Turn *turn) {
    memset(turn, 0, sizeof *turn);
    while (next_key())
        if (is("game")) turn->game = (uint32_t)read_number();
        else if (is("seed")) seed = strtoull(read_text(), NULL, 10);
        else if (is("timeLimitMs")) turn->time_limit_ms = (int)read_number();
        else if (is("view")) read_view(&turn->view);
        else skip_value();
}

/* The seed is the same all through a game, so each turn stirs its own position into it. */
static void stir_seed(const View *view) {
    seed = seed * 31 + view->event_count;
    for (int i = 0; i < view->player_count; i++) seed = seed * 31 + view->players[i].tokens;
}

double random_fraction(void) {
    uint64_t bits = seed += 0x9E3779B97F4A7C15u; /* the generator is SplitMix64 */
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return (double)((bits ^ bits >> 31) >> 11) / (double)(1ull << 53);
}

double parameter(const char *name, double fallback) {
    char variable[200], *end;
    snprintf(variable, sizeof variable, "ARENA_PARAM_%s", name);
    const char *text = getenv(variable);
    if (!text) return fallback;
    double value = strtod(text, &end);
    if (end == text || *end) {
        fprintf(stderr, "%s must be a number, not '%s'\n", name, text);
        exit(1);
    }
    return value;
}

int main(void) {
    static Turn turn;
    while ((at = fgets(line, sizeof line, stdin))) {
        read_turn(&turn);
        if (turn.view.move_count == 0) continue; /* a notice, which takes no answer */
        stir_seed(&turn.view);
        printf("%d\n", play(&turn));
        fflush(stdout);
    }
    return 0;
}
