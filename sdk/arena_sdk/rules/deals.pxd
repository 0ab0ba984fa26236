cimport cython

cdef list _LOTS

cdef class Dealer:
    cdef object _rules
    cdef bytes _key

    @cython.locals(
        lots=tuple, lot=cython.longlong, place=cython.Py_ssize_t, drawn=list, ticket=double
    )
    cdef list _shuffled(self, tuple items, bytes label)
