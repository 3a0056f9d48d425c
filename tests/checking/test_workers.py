"""Forked workers give what `map` gives."""

import os

import pytest

from vapc.checking.workers import in_background, in_own_process, map_in_order
from vapc.source.spool import Spool

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="there are no workers without fork")


def test_workers_read_one_spool_and_keep_its_order():
    with Spool() as spool:
        for number in range(50):
            spool.append([number] * 100_000)
        results = list(map_in_order(lambda index: (set(spool[index]), os.getpid()), range(50), jobs=3))
    assert [numbers for numbers, _ in results] == [{number} for number in range(50)]
    assert len({pid for _, pid in results} - {os.getpid()}) == 3


def test_the_work_of_a_dead_worker_is_not_lost():
    parent = os.getpid()

    def task(index):
        return os._exit(1) if index == 3 and os.getpid() != parent else index

    assert list(map_in_order(task, range(9), jobs=2)) == list(range(9))


def test_an_error_in_a_worker_is_raised_in_its_turn():
    results = map_in_order(lambda index: 2 // (2 - index), range(4), jobs=2)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_workers_end_when_their_results_are_no_longer_wanted():
    results = map_in_order(lambda index: os.getpid(), range(1_000_000), jobs=2)
    pids = [next(results), next(results)]
    results.close()
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr("vapc.checking.workers.default_jobs", lambda: 2)


def test_items_made_in_the_background_come_in_order(two_cores):
    items = list(in_background((number, os.getpid()) for number in range(100)))
    assert [number for number, _ in items] == list(range(100))
    assert os.getpid() not in {pid for _, pid in items}


def test_a_background_failure_is_never_taken_for_the_end(two_cores):
    with pytest.raises(ZeroDivisionError):
        list(in_background(1 / number for number in (1, 0)))
    with pytest.raises(ChildProcessError):
        list(in_background(os._exit(0) for _ in "a"))


def test_a_task_in_its_own_process_gives_its_result_or_raises_here():
    assert in_own_process(os.getpid) != os.getpid()
    with pytest.raises(ZeroDivisionError):
        in_own_process(lambda: 1 / 0)
