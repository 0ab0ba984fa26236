cimport cython

from arena_sdk.opponents cimport Clues, Trail
from arena_sdk.rules.game cimport Game
from arena_sdk.rules.state cimport State

cdef object cards_of, events_seen, tokens_won
cdef int COMPARED, PLAYED, SAW, SWAPPED
cdef int _HAND, _HELD, _UNSEEN, _FACE_UP, _PILE, _FIRST_SEAT, _DISCARDS, _KNOWN, _SHOWN
cdef int _PLAYED, _GUESSED, _TARGET, _PROTECTED, _OUT, _TOKENS
cdef int _ODDS, _LATEST, _EARLIER, _KNOWN_BY, _CLUES_A_SEAT

cdef int _first_card(int row) noexcept

cdef class LiveGame:
    cdef public Game game
    cdef dict bots

    cpdef let_bots_play(self)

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

@cython.final
cdef class Stepper:
    cdef public list tables
    cdef object _new_table
    cdef int _players, _width, _actions
    cdef double _to_win, _deck_size
    cdef double[10] _shares
    cdef float[::1] _values
    cdef ClueWriter _clue_writer

    @cython.locals(players=int, row=Py_ssize_t, seat=int, table=LiveGame, game=Game, current=State)
    cpdef step(self, signed char[::1] choices, int[::1] won, float[::1] rewards)
    @cython.locals(
        row=Py_ssize_t, table=LiveGame, seat=int, numbers=bytes, place=int, number=int,
        hand=int, unseen=cython.longlong, current=State, start=Py_ssize_t,
    )
    cpdef observe(self, float[::1] values, signed char[::1] choices, int[::1] seats, clues)
    @cython.locals(players=int, row=Py_ssize_t, table=LiveGame, current=State, place=int, hand=int)
    cpdef held_cards(self, int[::1] cards)
    @cython.locals(card=int)
    cdef _write_cards(self, Py_ssize_t start, int hand, int face_up, int pile, long long unseen)
    @cython.locals(card=int)
    cdef _count(self, Py_ssize_t start, long long cards)
    cdef int _place(self, int other, int seat) noexcept
    @cython.locals(other=int, tokens=int, known=int, start=Py_ssize_t)
    cdef _write_seats(self, Py_ssize_t first, int seat, State current)
    @cython.locals(
        played=int, looked=int, code=cython.longlong, kind=int, actor=int, target=int, other=int,
        cards=int, place=int, start=Py_ssize_t,
    )
    cdef _write_latest(self, Py_ssize_t first, int seat, State current)
