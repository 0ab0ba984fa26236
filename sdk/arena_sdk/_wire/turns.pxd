from arena_sdk.rules.state cimport State

cdef class Turn:
    cdef public unsigned long long game, seed
    cdef public double time_limit
    cdef public State round
    cdef public object rounds_ended

    cpdef long long milliseconds(self)

cdef class GameOver:
    cdef public unsigned long long game, seed
    cdef public int seat
    cdef public tuple ranks, tokens
    cdef public object rounds_ended
