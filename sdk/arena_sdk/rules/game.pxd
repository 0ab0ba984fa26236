from arena_sdk.rules.sight cimport tokens_won
from arena_sdk.rules.state cimport State, apply, deal

cdef object Round

cdef class Game:
    cdef public object rules
    cdef public State round
    cdef public tuple tokens, forfeited
    cdef public list decks, ended
    cdef public bytearray choices
    cdef public bint over
    cdef public int starter
    cdef object _decks
    cdef bint _keep_rounds

    cpdef choose(self, int index)
    cdef _deal(self)
    cdef _end_round(self)
