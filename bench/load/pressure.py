"""Two workers at full speed and past it: their CPU for a search, and what an overload wastes."""

import contextlib
import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from threadpoolctl import threadpool_limits

from bench import suites
from bench.caller import Caller, cpu_seconds, resident_mb, status_of
from bench.load.abstracts import abstracts, different_searches
from bench.speed import k_means
from tests.support.sidecar import serving

RATES = (25, 50, 75, 100)
CALLERS = 32


@contextlib.contextmanager
def _warm(cluster, options):
    """With no cache, and after the JVM has compiled what the searches need."""
    with (
        abstracts(cluster, options.data) as (index, collection),
        serving(cluster.url, "--workers", 2, "--cache", 0) as sidecar,
    ):
        path, searches = f"/{index}/_search", different_searches(collection)
        with ThreadPoolExecutor(2) as pool:
            bodies = itertools.islice(searches, 40 * options.seconds)
            list(pool.map(lambda body: status_of(sidecar, path, body), bodies))
        yield sidecar, path, searches, collection


def cpu(cluster, options):
    """Both take turns, so that a machine that changes its speed changes that of both."""
    lists = [case.hits for case in suites.read(options.data / "searches" / "ohsumed.jsonl")]
    with _warm(cluster, options) as (sidecar, path, searches, _), threadpool_limits(1):
        caller, ours, theirs = Caller(sidecar), [], []
        for _ in range(options.seconds):
            before = cpu_seconds(sidecar)
            for body in itertools.islice(searches, 25):
                assert b'"topics":{"status":"complete"' in caller.send("POST", path, body)[1]
            ours.append((cpu_seconds(sidecar) - before) / 25)
            before = time.process_time()
            for hits in lists:
                k_means(hits)
            theirs.append((time.process_time() - before) / len(lists))
        caller.close()
    search, yardstick = 1000 * median(ours), 1000 * median(theirs)
    print(f"cpu: {search:.1f} ms a search, which is {search / yardstick:.2f} of k-means' {yardstick:.1f} ms")


def same(cluster, options):
    with _warm(cluster, options) as (sidecar, path, searches, _), ThreadPoolExecutor(50) as pool:
        rows = []
        for body in itertools.islice(searches, 10):
            together, before = threading.Barrier(50), _read(sidecar)

            def send(_, body=body, together=together):
                together.wait()
                return status_of(sidecar, path, body)

            complete = list(pool.map(send, range(50))).count("complete")
            rows.append((_read(sidecar) - before, complete))
        windows, complete = zip(*rows, strict=True)
        print(
            f"same, 50 callers at once, 10 times: a median of {median(windows):.0f} windows and {max(windows):.0f} at"
            f" most; {min(complete)} callers or more got topics"
        )


def steady(cluster, options):
    with _warm(cluster, options) as (sidecar, path, searches, _):
        served = []
        for rate in RATES:
            bare, _ = _at_a_rate(cluster, path, searches, rate, options.seconds / 5)
            before = _read(sidecar)
            rows, seconds = _at_a_rate(sidecar, path, searches, rate, options.seconds)
            served.append(sum(status == "complete" for _, status in rows) / seconds)
            print(f"steady, {rate} a second: {_summary(rows, seconds, bare, _read(sidecar) - before)}")
        print(f"steady: at {RATES[-1]} a second, {served[-1] / max(served):.2f} of the best rate of {max(served):.0f}")


def crowd(cluster, options):
    """Callers who search again as soon as they are answered, with windows of 1,000 hits."""
    with _warm(cluster, options) as (sidecar, path, _, collection):
        searches, large = different_searches(collection, 1000, 4000), f"{path}?topics.window=1000"
        for body in itertools.islice(searches, options.seconds):
            status_of(sidecar, large, body)
        bodies = list(itertools.islice(searches, 1000))
        bare, _ = _without_pause(cluster, path, bodies, options.seconds / 5)
        before = _read(sidecar)
        rows, seconds = _without_pause(sidecar, large, bodies, options.seconds)
        summary = _summary(rows, seconds, bare, _read(sidecar) - before)
        print(f"crowd, {CALLERS} callers: {summary}; {resident_mb(sidecar):.0f} MB a worker")


def _timed(server, path, body, due):
    status = status_of(server, path, body)
    return 1000 * (time.perf_counter() - due), status


def _at_a_rate(server, path, searches, rate, seconds):
    """Searches come at random moments, whether or not the earlier ones have been answered."""
    chance, began, replies = random.Random(2), time.perf_counter(), []
    with ThreadPoolExecutor(300) as pool:
        for moment in sorted(chance.uniform(0, seconds) for _ in range(round(rate * seconds))):
            time.sleep(max(0, began + moment - time.perf_counter()))
            replies.append(pool.submit(_timed, server, path, next(searches), began + moment))
    return [reply.result() for reply in replies], time.perf_counter() - began


def _without_pause(server, path, bodies, seconds):
    began = time.perf_counter()

    def keep_searching(number):
        own, rows = itertools.cycle(bodies[number::CALLERS]), []
        while (now := time.perf_counter()) < began + seconds:
            rows.append(_timed(server, path, next(own), now))
        return rows

    with ThreadPoolExecutor(CALLERS) as pool:
        return [row for rows in pool.map(keep_searching, range(CALLERS)) for row in rows], time.perf_counter() - began


def _read(sidecar):
    """How many windows it has fetched and cut."""
    return sidecar.metric("antfacets_snippets_total")


def _summary(rows, seconds, bare, windows):
    times, statuses = [ms for ms, _ in rows], Counter(status for _, status in rows)
    complete = statuses["complete"]
    return (
        f"{complete / len(rows):.0%} of {len(rows)} got topics, {complete / seconds:.1f} a second;"
        f" median {median(times):.0f} ms ({median(ms for ms, _ in bare):.0f} bare), slowest {max(times):.0f} ms;"
        f" {statuses['lost']} lost, {statuses['capped']} capped,"
        f" {max(0, windows - complete - statuses['capped']):.0f} windows read in vain"
    )
