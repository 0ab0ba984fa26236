"""withdrawn: could not start"""

from raw import Stream

list(Stream("a guess").turns())
