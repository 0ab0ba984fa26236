cimport cython

cdef int _FIRST_KEEP, _FIRST_AIMED, _PER_TARGET
cdef int[10] _GUESS_PLACE, _CARD_PLACE

@cython.locals(aimed_at=int, place=int, weaker=int)
cpdef int action_number(move, int seat, int players) except -1
