"""Runs a command, then prints its wall seconds and peak memory in MiB as a last line of output.

A process inherits its parent's peak memory, so the command needs a parent as small as this one.
"""

import os
import sys
import time

started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\n{time.perf_counter() - started} {usage.ru_maxrss / 1024}")
sys.exit(os.waitstatus_to_exitcode(status))
