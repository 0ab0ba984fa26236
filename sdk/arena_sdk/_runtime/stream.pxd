from arena_sdk._runtime.runner cimport Runner

cdef long long ID_MASK

cdef class Stream:
    cdef public bint welcomed, dismissed
    cdef Runner _runner
    cdef object _hello, _batches, _answers, _wake_writer, _idle
    cdef double _gathering_since, _limit
    cdef bint _writer_is_awake, _packed
    cdef long long _asked, _answered
