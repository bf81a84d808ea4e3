"""What passes between a worker and its clustering process."""

import gc
import json
import logging
import os
import time
from functools import partial

import psutil
import pytest

import clustering
from sidecar.monitoring.log import JsonFormatter
from sidecar.outcome import TopicsError
from sidecar.topics import process


@pytest.fixture
def run():
    before = set(psutil.Process().children())
    forked = process.ClusteringProcess([], on_loss=pytest.fail)
    [fork_server] = set(psutil.Process().children()) - before
    yield lambda *task: forked.run(partial(*task), start_by=time.monotonic())
    forked = None  # which closes its sockets, as the end of a worker does
    gc.collect()
    fork_server.wait(30)


def fail():
    raise KeyError("the words of a query")


def test_an_error_is_logged_with_its_place_in_the_other_process(run):
    with pytest.raises(KeyError) as raised:
        run(fail)
    record = logging.makeLogRecord({"levelname": "WARNING", "exc_info": (KeyError, raised.value, None)})
    line = json.loads(JsonFormatter().format(record))
    assert (line["error"], line["at"][-1].partition(":")[0]) == ("KeyError", "test_process.py")
    assert run(int, "7") == 7


def test_a_process_that_hangs_is_replaced(run, monkeypatch):
    first = run(os.getpid)
    with monkeypatch.context() as patch:
        patch.setattr(process, "_SECONDS_TO_HANG", 0.1)
        with pytest.raises(TopicsError, match="hung"):
            run(time.sleep, 600)
    assert run(os.getpid) not in (first, os.getpid())
    assert not psutil.pid_exists(first)


def test_a_part_of_the_profile_is_sent_once_and_let_go_after_a_reload(run):
    part = clustering.learn(["too little"]).named("first")
    assert run(getattr, part, "name") == "first"
    assert run(getattr, part.named("second"), "name") == "first"  # it has the same digest
    run(process.keep_only_parts, set())
    assert run(getattr, part.named("second"), "name") == "second"
