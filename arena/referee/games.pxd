cimport cython

from arena.referee.session cimport Seat, Session
from arena_sdk._wire.turns cimport GameOver, Turn
from arena_sdk.rules.game cimport Game as CompiledGame

cdef class Games:
    cdef public object unit, sessions, watch, dealer
    cdef public list finished, withdrawals, moves
    cdef object _conduct
    cdef list _undealt
    cdef dict _early, _open
    cdef int _concurrency

    @cython.locals(room=int, session=Session)
    cpdef deal(self)

cdef class _Seat(Seat):
    cdef public int bot
    cdef int moves, rounds
    cdef Session session
    cdef _OpenGame playing

    cpdef rule(self, result)

cdef class _OpenGame:
    cdef Games _table
    cdef CompiledGame _game
    cdef double _move_time
    cdef object _deal
    cdef tuple _faults, _seats

    cdef rule(self, _Seat seat, result)
    cdef _Seat _mover(self)
    @cython.locals(seat=_Seat)
    cdef _ask(self)
    @cython.locals(seat=_Seat)
    cdef _close(self)
    cdef _untold(self, _Seat seat)
