"""Timing calls, and waiting for things to happen."""

import math
import statistics
import time
from collections.abc import Callable, Sequence
from typing import ParamSpec, TypeVar

PATIENCE_SECONDS = 1800

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def timed(
    action: Callable[Arguments, Result], *arguments: Arguments.args, **named: Arguments.kwargs
) -> tuple[float, Result]:
    """The milliseconds that a call took, and its result."""
    started = time.perf_counter()
    result = action(*arguments, **named)
    return 1000 * (time.perf_counter() - started), result


def p50(samples: Sequence[float]) -> float:
    return statistics.median(samples)


def p95(samples: Sequence[float]) -> float:
    """By nearest rank, so it is a time that was measured."""
    return sorted(samples)[math.ceil(0.95 * len(samples)) - 1]


def wait_until(condition: Callable[[], bool], what: str) -> None:
    """Polls at a twentieth of the time waited so far, so that polling adds little delay and little load."""
    started = time.monotonic()
    while not condition():
        waited = time.monotonic() - started
        if waited > PATIENCE_SECONDS:
            raise SystemExit(f"gave up waiting until {what}")
        time.sleep(min(max(waited / 20, 0.005), 0.5))
