import os
import subprocess
import sys
from functools import partial

import psutil
import pytest

from utterlab.errors import InterruptedRunError
from utterlab.jobs import Workers


def make_job(marker=None, always=False):
    def job(marker, number):
        if number == 5 and marker and (always or not marker.exists()):
            marker.touch()
            os._exit(1)
        return number * number

    return partial(job, marker)


@pytest.mark.parametrize("count", [1, 2])
def test_results_keep_their_order(count):
    with Workers(count) as workers:
        assert workers.map(make_job(), range(20), "") == [n * n for n in range(20)]


def test_a_killed_worker_costs_nothing(tmp_path):
    with Workers(2) as workers:
        assert workers.map(make_job(tmp_path / "died"), range(20), "") == [n * n for n in range(20)]
    assert (tmp_path / "died").exists()


def test_workers_that_keep_dying_give_advice(tmp_path):
    with Workers(2) as workers, pytest.raises(InterruptedRunError, match="fewer --workers"):
        workers.map(make_job(tmp_path / "died", always=True), range(20), "")


BUSY = """
import time
from utterlab.jobs import Workers

def job(_):
    print(flush=True)
    time.sleep(600)

with Workers(2) as workers:
    workers.map(job, range(2), "")
"""


def test_workers_end_when_their_command_is_killed():
    with psutil.Popen([sys.executable, "-c", BUSY], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        for _ in range(2):
            process.stdout.readline()
        workers = process.children(recursive=True)
        process.kill()
        # Each of them holds the pipe open for as long as it lives.
        assert process.communicate(timeout=60)[0] == b""
    assert len(workers) >= 2
