cimport cython

cdef class _Part:
    cdef object _decode, _name

@cython.locals(parts=dict)
cpdef read_view(message)
