"""withdrawn: had not said Hello"""

from raw import Stream, linger

stream = Stream(hello=False)
linger()
