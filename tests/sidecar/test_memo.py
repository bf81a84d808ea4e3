"""The memo: whose answers it keeps, for how long, and how equal questions share their work."""

import math
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from sidecar.outcome import TopicsError
from sidecar.proxy.call import Call
from sidecar.topics.memo import EVERYONE, Memo

ANN, BOB = (Call("GET", "/", (("authorization", name),)) for name in ("ann", "bob"))


def later():
    return time.monotonic() + 60


def test_an_answer_is_only_for_the_caller_who_got_it():
    memo = Memo(10)
    memo.put(ANN, "fields", "title")
    assert [memo.get(call, "fields") for call in (ANN, BOB, EVERYONE)] == ["title", None, None]
    assert memo.answer(BOB, "fields", lambda: "body", later()) == "body"
    memo.forget(ANN, "fields")
    assert [memo.get(call, "fields") for call in (ANN, BOB)] == [None, "body"]


def test_each_answer_has_its_lifetime_and_its_size():
    now = [0]
    lifetimes = {"none": 0, "short": 5, "long": 300, "far too large": math.inf}
    memo = Memo(10, lifetimes.get, size_of=len, clock=lambda: now[0])
    for answer in lifetimes:
        memo.put(ANN, answer, answer)
    assert [memo.get(ANN, answer) for answer in lifetimes] == [None, "short", "long", None]
    now[0] = 6
    assert [memo.get(ANN, answer) for answer in lifetimes] == [None, None, "long", None]


def test_equal_questions_share_one_piece_of_work():
    memo, runs, together = Memo(10), [], threading.Barrier(8)

    def work():
        runs.append(1)
        time.sleep(0.05)
        return "answer"

    def ask(_):
        together.wait()
        return memo.answer(ANN, "question", work, later())

    with ThreadPoolExecutor(8) as pool:
        assert (list(pool.map(ask, range(8))), runs) == (["answer"] * 8, [1])


def test_a_thread_that_waits_has_its_own_deadline_and_its_own_try():
    memo, first = Memo(10), Future()
    assert memo.share(ANN, "question", first) is first
    with pytest.raises(TopicsError, match="within the budget"):
        memo.answer(ANN, "question", lambda: "second", time.monotonic())
    with ThreadPoolExecutor(1) as pool:
        third = pool.submit(memo.answer, ANN, "question", lambda: "third", later())
        first.set_exception(TimeoutError())
    assert third.result() == "third"
