cimport cython

from arena_sdk.opponents cimport Clues, Trail

cdef object cards_of, choice, compact_view, events_seen, history, tokens_won, Compared, Played, Saw, Swapped
cdef int _HAND, _HELD, _UNSEEN, _FACE_UP, _PILE, _FIRST_SEAT, _DISCARDS, _KNOWN, _SHOWN
cdef int _PLAYED, _GUESSED, _TARGET, _PROTECTED, _OUT, _TOKENS
cdef int _ODDS, _LATEST, _EARLIER, _KNOWN_BY, _CLUES_A_SEAT

cdef class LiveGame:
    cdef public object game
    cdef dict bots
    cdef object round
    cdef Py_ssize_t facts_read
    cdef int[6] played, target, guess
    cdef int[36] shown

    cpdef let_bots_play(self)
    @cython.locals(seat=int, other=int, place=Py_ssize_t)
    cdef catch_up(self)

cdef class ClueWriter:
    cdef public float[::1] values
    cdef int _players
    cdef Clues _clues

    @cython.locals(
        players=int, place=int, other=int, witness=int, trail=Trail, start=Py_ssize_t,
        at=Py_ssize_t, unseen_by_rivals=cython.longlong,
    )
    cpdef write(self, Py_ssize_t row, int seat, tuple hand, long long unseen, int out, list events)
    @cython.locals(total=double, card=int)
    cdef _write_odds(self, Py_ssize_t start, Trail trail, long long tally)
    @cython.locals(card=int)
    cdef _write_play(self, Py_ssize_t start, event)

cdef class Stepper:
    cdef public list tables
    cdef object _new_table
    cdef dict _numbers
    cdef int _players, _width, _actions
    cdef double _to_win, _deck_size
    cdef double[10] _shares
    cdef float[::1] _values
    cdef ClueWriter _clue_writer

    @cython.locals(players=int, row=Py_ssize_t, seat=int, table=LiveGame)
    cpdef step(self, signed char[::1] choices, int[::1] won, float[::1] rewards)
    @cython.locals(
        row=Py_ssize_t, table=LiveGame, seat=int, numbers=bytes, place=int, number=int,
        out=int, unseen=cython.longlong,
    )
    cpdef observe(self, float[::1] values, signed char[::1] choices, int[::1] seats, clues)
    @cython.locals(players=int, row=Py_ssize_t, table=LiveGame, seat=int, place=int, hands=tuple, hand=tuple)
    cpdef held_cards(self, int[::1] cards)
    @cython.locals(card=int)
    cdef _write_cards(self, Py_ssize_t start, tuple hand, tuple face_up, int pile, long long unseen)
    @cython.locals(
        count=int, gone=int, player=tuple, other=int, discards=cython.longlong, protected=int, out=int,
        tokens=int, start=Py_ssize_t, known=int, card=int,
    )
    cdef int _write_seats(self, Py_ssize_t first, LiveGame table, int seat, list players) except -1
