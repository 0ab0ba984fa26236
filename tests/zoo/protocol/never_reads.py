"""timeout: still silent after"""

from raw import Stream, linger

stream = Stream()
linger()
