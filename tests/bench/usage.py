"""Runs a command, then prints a line of its elapsed seconds, its CPU seconds and its peak memory in MiB.

Linux never reports a child's peak as less than its parent's was at the start, so the parent must be as small as this.
"""

import os
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    _, _, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(f"\n{time.perf_counter() - started} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss / 1024}")
