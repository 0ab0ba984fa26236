cimport cython

cdef object monotonic
cdef double _READING_SECONDS

cdef class Runner:
    cdef public bint wants_round_results
    cdef object _bot_class, _running, _expired
    cdef bint _wants_game_results, _interruptible
    cdef double _read_at, _cpu
    cdef dict _bots
    cdef set _forfeited

    @cython.locals(limit=double, started=double, deadline=double, moves=tuple, index=Py_ssize_t)
    cpdef answer(self, turn, game, seed, double milliseconds, rounds_ended, view)
