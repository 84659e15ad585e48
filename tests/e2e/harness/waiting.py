"""Waiting for things to happen. No test asserts how soon they do."""

import contextlib
import os
import select
import signal
import time
import weakref

PATIENCE = 60  # Seconds. Only a failing test waits this long.


def wait_until(condition, what):
    """Polls `condition` until it gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    pause = 0.005
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(pause)
        pause = min(2 * pause, 0.1)
    return value


class Process:
    """A process that is not our child. It is held by descriptor, so no signal can reach a later owner of its id."""

    def __init__(self, pid):
        self.pid = pid
        self._descriptor = os.pidfd_open(pid)
        weakref.finalize(self, os.close, self._descriptor)

    @property
    def running(self):
        return not select.select([self._descriptor], [], [], 0)[0]

    def wait(self):
        wait_until(lambda: not self.running, f"process {self.pid} has ended")

    def kill(self, number=signal.SIGKILL):
        """Sends the signal, and waits for the end."""
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._descriptor, number)
        self.wait()
