cimport cython

from arena_sdk._wire.turns cimport Turn

cdef class Seat(Turn):
    cdef public object sent_on
    cdef public double bank
    cdef public bint open

    cpdef rule(self, result)

cdef class Session:
    cdef public object breach, transport, gone, blame, limits
    cdef public long long moves
    cdef public double seconds, sent_at
    cdef public int capacity, open_games
    cdef public bint wants_round_results
    cdef bint _remote
    cdef object _clock
    cdef list _flight, _waiting, _notices

    cpdef ask(self, Seat seat)
    cpdef tell(self, notice)
    @cython.locals(seat=Seat, turns=list)
    cpdef flush(self, double now)

@cython.locals(seat=Seat)
cpdef apply(list rulings)
