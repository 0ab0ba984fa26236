cimport cython

cdef dict _LEGAL, _PLAYERS
cdef list _EVENTS, _DECK_SIZES
cdef object compact_view, history, _hand, _face_up, _turn_prefix, _view_prefix
cdef object _pack_id, _pack_start, _pack_move
cdef long long _ID_MASK, _ID_BYTES, _WEAK_CARDS

@cython.locals(view=bytes, rest=bytes, start=bytes, prefix=bytes)
cpdef bytes pack_turn(handle, seed, time_limit, current, ended)
@cython.locals(number=cython.longlong)
cpdef list number_turns(turns, long long first)
cpdef pack_answer(turn, result)
@cython.locals(
    pieces=list, discards=bytes, other=int, protected=int, out=int, tokens=int, size=int, card=int,
    unseen=cython.longlong, seat=int, deck_size=int,
)
cpdef bytes pack_view(current)
