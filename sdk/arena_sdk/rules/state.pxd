cimport cython

cdef int SPY, GUARD, PRIEST, BARON, HANDMAID, PRINCE, CHANCELLOR, KING, COUNTESS, PRINCESS
cdef int DEALT, DREW, SAW, COMPARED, DISCARDED, SWAPPED, ELIMINATED, SHOWED
cdef int PLAYED, RETURNED, FORFEITED, _NOBODY
cdef long long[16] _TALLY
cdef object moves_of
cdef list _SEATS_IN
cdef dict _CARD_OF

cdef class State:
    cdef public object rules, spy_bonus
    cdef public tuple legal_moves, winners, _tokens, _returned_by
    cdef public bytes _deck
    cdef public bint over, _modern
    cdef public int turn, _players, _pile_size, _face_up, _in, _protected, _choice, _logged
    cdef public long long _hidden
    cdef public int[6] _hands, _seen_by
    cdef public unsigned long long[6] _discards
    cdef public unsigned int[64] _events

    @cython.locals(seat=int, card=int)
    cdef _deal(self, rules, bytes deck, int starter, tuple tokens, int absent)
    cdef _make_arrays(self)
    @cython.locals(seat=int, card=int, guess=int, target=int)
    cdef _apply(self, move)
    cdef _forfeit(self, int seat)
    cdef _start_turn(self, int seat)
    @cython.locals(exposed=int, hand=int)
    cdef _offer(self, bint returning)
    @cython.locals(mine=int, theirs=int)
    cdef _compare(self, int seat, int target)
    @cython.locals(card=int)
    cdef _discard_and_draw(self, int seat)
    @cython.locals(mine=int, theirs=int)
    cdef _swap(self, int seat, int target)
    cdef _draw_for_chancellor(self, int seat)
    @cython.locals(row=int)
    cdef _return_cards(self, int seat, keep, tuple bottom)
    @cython.locals(card=int)
    cdef _eliminate(self, int seat, int by)
    cdef _put_out(self, int seat)
    @cython.locals(seat=int)
    cdef _end_turn(self)
    @cython.locals(best=int, winners=int, seat=int, card=int)
    cdef int _show_down(self) except -1
    cdef _finish(self, int winners)
    cdef int _draw(self) except -1
    cdef _take(self, int seat, int card)
    cdef _discard(self, int seat, int card)
    @cython.locals(shift=int)
    cdef _discard_hand(self, int seat)
    @cython.locals(aim=int)
    cdef _record(self, int kind, int seat, int target, int shown, unsigned int secret)
    cdef int _checked(self, int seat) except -1
    @cython.locals(code=cython.uint)
    cdef unsigned int _event_seen(self, int place, unsigned int seat) noexcept
    @cython.locals(hand=int)
    cdef int _known_card(self, int holder, int seat) noexcept
    @cython.locals(hand=int, other=int, back=Py_ssize_t, tally=cython.longlong)
    cdef long long _unseen(self, int seat) except? -1

@cython.locals(number=int)
cdef int _number(card) except -1
@cython.locals(away=int, seat=int)
cpdef deal(State blank, rules, deck, starter, tokens, absent)
@cython.locals(tally=cython.longlong)
cpdef checked_deck(rules, deck)
cpdef play(State current, move)
cpdef apply(State current, move)
cpdef forfeit(State current, seat)
@cython.locals(seat=int, place=int)
cpdef copy(State current, State twin)
