cdef class Stream:
    cdef public bint welcomed, dismissed
    cdef object _runner, _hello, _batches, _answers, _wake_writer
    cdef bint _writer_is_awake
