cimport cython

from arena_sdk.rules.state cimport State

cdef object View, cards_of, counts_of, event_of, player_of
cdef list _SEATS

@cython.locals(fields=dict, place=int)
cpdef view(State current, seat)
cpdef compact_view(State current, int seat)
cpdef choice(State current)
cpdef list compact_events(State current, int seat)
cpdef list events_seen(State current, int seat)
cpdef round_result(State ended, int seat)
cpdef tokens_won(State current)
cpdef list history(State current, int start)
cpdef hands(State current)
cpdef undrawn(State current)
@cython.locals(other=int, protected=int, out=int, known=int)
cdef list _players(State current, int seat)
