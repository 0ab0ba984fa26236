cimport cython

from arena_sdk._wire.turns cimport GameOver, Turn
from arena_sdk.rules.state cimport State

ctypedef unsigned int Word
ctypedef unsigned long long Wide

cdef Py_ssize_t _CHOICE, _PLAYERS, _TO_WIN, _FACE_UP, _DECK_SIZE, _UNSEEN, _FIRST_PLAYER, _A_PLAYER
cdef object cards_of, counts_of, event_of, player_of, _PackedView

@cython.final
cdef class Writer:
    cdef Word[::1] _words
    cdef Py_ssize_t _size

    @cython.locals(turn=Turn)
    cpdef turns(self, turns)
    @cython.locals(over=GameOver)
    cpdef games_over(self, ended)
    @cython.locals(other=int, protected=int, out=int, known=int, tokens=int)
    cdef _view(self, State current, int seat)
    @cython.locals(ended=State)
    cdef _results(self, rounds, int seat)
    @cython.locals(place=int)
    cdef _events(self, State current, int seat)
    cdef _list(self, tuple numbers)
    cdef int _put_two(self, Wide number) except -1
    cdef int _put(self, Word word) except -1
    cdef _take(self)

@cython.final
cdef class Reader:
    cdef const Word[::1] _words
    cdef Py_ssize_t _next

    cpdef face_up(self, Py_ssize_t at)
    cpdef deck_size(self, Py_ssize_t at)
    cpdef unseen(self, Py_ssize_t at)
    cpdef players(self, Py_ssize_t at)
    @cython.locals(start=Py_ssize_t, end=Py_ssize_t)
    cpdef events(self, Py_ssize_t at)
    @cython.locals(own=Py_ssize_t, bits=Word)
    cdef _player(self, Py_ssize_t at, Py_ssize_t seat)
    cdef Py_ssize_t _start_of_player(self, Py_ssize_t at, Py_ssize_t seat) noexcept
    @cython.locals(at=Py_ssize_t, players=Wide, to_win=Wide, parts=dict)
    cdef _view(self)
    cdef list _results(self)
    cdef tuple _list(self)
    cdef Word _take(self) except? 0xFFFFFFFF
    cdef Wide _take_two(self) except? 0xFFFFFFFF
    @cython.locals(high=Wide)
    cdef Wide _two(self, Py_ssize_t at) except? 0xFFFFFFFF

cdef class _Part:
    cdef object _make, _name
