"""withdrawn: had not said Hello"""

import time

time.sleep(60)
