from types import SimpleNamespace

import numba
import numpy as np
import pytest

from duel_env.jit.compiling import inlined
from duel_env.jit.simd.lanes import column, repeat
from duel_env.jit.simd.vectors import LANES

LANE = np.dtype([("x", np.int32), ("y", np.int32)])
X, Y = np.arange(LANES) * 7 - 50, np.arange(LANES) % 5 - 1


def in_lanes(function):
    compiled, lanes = inlined(function), np.zeros(LANES, LANE)
    column(lanes, "x")[:], column(lanes, "y")[:] = X, Y
    numba.njit(lambda lanes: repeat(compiled, 1, lanes, ()))(lanes)
    return column(lanes, "x").tolist()


def dividing(lane):
    if lane.y != 0 and lane.x // lane.y > -9:
        lane.x = lane.x // lane.y + lane.x // 4
    return True


def returning_early(lane):
    if lane.x > 0:
        lane.x += 1
        if lane.y > 1 or lane.x > 99:
            return True
    lane.x = -lane.x if lane.y else min(lane.x, 3)
    return True


def looping(lane):
    steps = 0
    while lane.x > lane.y + 1:
        lane.x >>= 1
        steps += 1
    lane.x = steps
    return True


@pytest.mark.parametrize("function", [dividing, returning_early, looping])
def test_each_lane_gets_what_python_would(function):
    alone = [SimpleNamespace(x=x, y=y) for x, y in zip(X.tolist(), Y.tolist(), strict=True)]
    assert in_lanes(function) == [lane.x for lane in alone if function(lane)]


def chained(lane):
    return 0 < lane.x < 9


def counting(lane):
    for _ in range(lane.y):
        lane.x += 1


def rounding(lane):
    lane.x = abs(lane.x)


def widening(lane):
    half = lane.x
    half /= 2


@pytest.mark.parametrize("function", [chained, counting, rounding, widening])
def test_what_lanes_cannot_run_is_named(function):
    with pytest.raises(NotImplementedError, match=f"{function.__name__} cannot run in lanes"):
        in_lanes(function)
