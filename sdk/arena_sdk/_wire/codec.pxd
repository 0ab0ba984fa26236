cimport cython

cdef dict _LEGAL, _PLAYERS
cdef list _EVENTS, _DECK_SIZES
cdef object _HANDS, _FACE_UP, _UNSEEN, _TURN_PREFIXES, _VIEW_PREFIXES, _SEATS
cdef object _pack_id, _pack_start, _pack_move, _ID_MASK

cpdef pack_answer(turn, result)
@cython.locals(
    pieces=list, discards=bytes, other=int, protected=int, out=int, tokens=int, size=int, card=int
)
cpdef bytes pack_view(current)
