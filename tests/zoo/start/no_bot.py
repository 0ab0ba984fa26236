"""withdrawn: has no bot"""

answer = 42
