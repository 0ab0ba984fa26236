cdef class Runner:
    cdef public bint wants_round_results
    cdef object _bot_class, _running, _expired
    cdef bint _wants_game_results, _interruptible
    cdef double _read_at, _cpu
    cdef dict _bots
    cdef set _forfeited
