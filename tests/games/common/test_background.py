import multiprocessing
import sys
from threading import Event, Lock

import pytest

from duel_env.common.background import holding, meanwhile
from duel_env.common.progress import check_stop, progress
from duel_env.common.threads import thread_pool


@pytest.mark.parametrize("error", [None, KeyboardInterrupt])
def test_endless_work_gets_the_spare_cores_and_ends_with_the_block(error):
    started, seen = Event(), []

    def work(cores):
        try:
            with progress("Working", 1) as advance:
                started.set()
                while True:
                    advance(0)
        finally:
            seen.append(cores)

    try:
        with meanwhile(work, 4):
            assert started.wait(60) and not seen
            if error:
                raise error
    except KeyboardInterrupt:
        seen.append("interrupted")
    assert seen == [3, "interrupted"][: 1 + bool(error)]
    with progress("The caller's own jobs go on", 1) as advance:
        advance(1)


def test_work_that_waits_for_a_lock_still_ends_with_the_block():
    started = Event()
    entered = Event()
    lock = Lock()

    def work(_):
        started.set()
        with holding(lock):
            entered.set()

    with holding(lock), meanwhile(work, 2):
        assert started.wait(60)
    assert not entered.is_set()
    assert not lock.locked()


def test_ctrl_c_stops_the_work_that_an_inner_pool_is_waiting_for():
    started = Event()
    ended = Event()

    def work(_):
        started.set()
        try:
            while True:
                check_stop()
        finally:
            ended.set()

    with pytest.raises(KeyboardInterrupt), meanwhile(work, 2), thread_pool(1) as pool:
        waited = pool.submit(ended.wait, 20)
        while not (started.is_set() and waited.running()):
            pass
        raise KeyboardInterrupt
    assert waited.result()


def test_one_core_has_none_to_spare():
    started = Event()
    with meanwhile(lambda _: started.set(), 1):
        assert not started.wait(0.05)


def test_a_forked_child_finds_no_lock_held():
    started, lock = Event(), Lock()

    def work(_):
        with lock, progress("Working", 1) as advance:
            started.set()
            while True:
                advance(0)

    with meanwhile(work, 2):
        assert started.wait(60)
        child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(lock.locked()))
        child.start()
        child.join()
    assert child.exitcode == 0
