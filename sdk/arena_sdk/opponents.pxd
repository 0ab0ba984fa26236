cimport cython

cdef object Compared, Discarded, Eliminated, Played, Returned, Saw, Swapped
cdef int NO_CARD

cdef class Trail:
    cdef double[10] fits
    cdef double[6] known_by
    cdef int seen
    cdef object latest, earlier

    cpdef double fit(self, int card)
    @cython.locals(card=int, seat=int)
    cdef clear(self)
    @cython.locals(card=int)
    cdef narrow(self, int lowest, int highest)
    cdef show(self, int witness, card)

cdef class Clues:
    cdef public list hands
    cdef double[100] _chances

    @cython.locals(hand=Trail, place=cython.Py_ssize_t)
    cpdef follow(self, list events)
    @cython.locals(hand=Trail, played=int, kept=int, seat=int, held_it=double, stays=double)
    cdef _play(self, event)
    @cython.locals(one=Trail, other=Trail, winner=Trail)
    cdef _compare(self, event, sequel)
    @cython.locals(given=Trail, taken=Trail)
    cdef _swap(self, event)
