cimport cython

cdef object BARON, CHANCELLOR, GUARD, HANDMAID, KING, PRIEST, PRINCE, PRINCESS, SPY
cdef object fact, plays, View, _player, _counts
cdef tuple BYTE
cdef long long[10] _TALLY
cdef list _DEALT, _DREW, _SEATS
cdef dict _CARD_OF

cdef class State:
    cdef public object rules, spy_bonus, _aside
    cdef public tuple legal_moves, winners, _tokens, _face_up, _returned_by
    cdef public list _pile, _hands, _discards, _seen_by, _facts
    cdef public bint over
    cdef public int turn, _in, _protected
    cdef public long long _hidden

    @cython.locals(players=int, seat=int, pile=list)
    cdef _deal(self, rules, deck, int starter, tuple tokens, absent)
    cdef _forfeit(self, int seat)
    @cython.locals(other=int, witnesses=int, hand=tuple)
    cdef list _players(self, int seat)
    @cython.locals(other=int, witnesses=int, tally=cython.longlong)
    cdef long long _unseen(self, int seat) except -1
    cdef _start_turn(self, int seat)
    @cython.locals(seat=int)
    cdef _apply(self, move)
    cdef _compare(self, int seat, int target)
    cdef _discard_and_draw(self, int seat)
    cdef _swap(self, int seat, int target)
    cdef _draw_for_chancellor(self, int seat)
    cdef _return_cards(self, int seat, keep, tuple bottom)
    cdef _eliminate(self, int seat, by)
    cdef _put_out(self, int seat)
    cdef _discard_hand(self, int seat)
    @cython.locals(left=int, seat=int)
    cdef _end_turn(self)
    cdef _finish(self, tuple winners)

cpdef deal(State blank, rules, deck, starter, tokens, absent)
@cython.locals(tally=cython.longlong)
cpdef checked_deck(rules, deck)
cpdef play(State current, move)
cpdef apply(State current, move)
cpdef forfeit(State current, seat)
@cython.locals(fields=dict, place=int)
cpdef view(State current, seat)
cpdef copy(State current, State twin)
cpdef undrawn(State current)
cpdef tokens_won(State current)
cpdef compact_view(State current, int seat)
cpdef history(State current)
