cimport cython

cdef object shake_256

cdef class Dealer:
    cdef bytes _cards, _key

    @cython.locals(
        size=int, item=int, place=int, byte=int, lot=cython.uint, lots=cython.uint[32],
        drawn=bytes, line=bytearray,
    )
    cdef bytes _shuffled(self, bytes items, bytes label)
