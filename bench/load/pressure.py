"""Two workers at full speed and past it: their CPU for a search, and what an overload wastes."""

import contextlib
import itertools
import random
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, median

from threadpoolctl import threadpool_limits

import clustering
from bench import suites
from bench.caller import Caller, cpu_seconds, memory_mb, status_of, workers_cpu_seconds
from bench.load.abstracts import abstracts, different_searches
from bench.speed import k_means
from tests.support.sidecar import serving

RATES = (25, 50, 75, 100)
OVERLOAD = 80
CALLERS = 32


@contextlib.contextmanager
def _warm(cluster, options):
    """With no cache, and after the JVM has compiled what the searches need."""
    with abstracts(cluster, options.data) as (index, collection):
        path, searches = f"/{index}/_search", different_searches(collection)
        with _warm_sidecar(cluster, options, path, searches) as sidecar:
            yield sidecar, path, searches, collection


@contextlib.contextmanager
def _warm_sidecar(cluster, options, path, searches, checkout=None):
    env = {"PYTHONPATH": str(checkout), "PYTHONSAFEPATH": "1"} if checkout else {}
    with serving(cluster.url, "--workers", 2, "--cache", 0, env=env) as sidecar:
        with ThreadPoolExecutor(2) as pool:
            bodies = itertools.islice(searches, 40 * options.seconds)
            list(pool.map(lambda body: status_of(sidecar, path, body), bodies))
        yield sidecar


def cpu(cluster, options):
    """Both take turns, so that a machine that changes its speed changes that of both."""
    lists = [case.hits for case in suites.read(options.data / "searches" / "ohsumed.jsonl")]
    with _warm(cluster, options) as (sidecar, path, searches, _), threadpool_limits(1):
        caller, ours, in_workers, theirs = Caller(sidecar), [], [], []
        for _ in range(options.seconds):
            before = cpu_seconds(sidecar), workers_cpu_seconds(sidecar)
            for body in itertools.islice(searches, 25):
                assert b'"topics":{"status":"complete"' in caller.send("POST", path, body)[1]
            ours.append((cpu_seconds(sidecar) - before[0]) / 25)
            in_workers.append((workers_cpu_seconds(sidecar) - before[1]) / 25)
            theirs.append(mean(_cpu_of(k_means, hits) for hits in lists))
        caller.close()
    search, yardstick = 1000 * median(ours), 1000 * median(theirs)
    print(
        f"cpu: {search:.1f} ms a search, which is {search / yardstick:.2f} of k-means' {yardstick:.1f} ms."
        f" {1000 * median(in_workers):.1f} ms of it are the workers', and the rest the clustering processes'"
    )


def thousand(_cluster, options):
    """The library alone, on lists of 1,000 hits that are joined from shorter ones."""
    short = suites.read(options.data / "searches" / "ohsumed.jsonl")
    hits = [hit for case in short for hit in case.hits]
    lists = [random.Random(seed).sample(hits, min(1000, len(hits))) for seed in range(options.seconds + 1)]
    with threadpool_limits(1):
        rows = [(_cpu_of(clustering.cluster, hits), _cpu_of(k_means, hits)) for hits in lists][1:]  # the first loads
    ours, yardstick = (1000 * median(column) for column in zip(*rows, strict=True))
    print(f"thousand: {ours:.0f} ms for {len(lists[0]):,} hits, {ours / yardstick:.2f} of k-means' {yardstick:.0f} ms")


def _cpu_of(work, hits):
    before = time.process_time()
    work(hits)
    return time.process_time() - before


def plain(cluster, options):
    """Searches that want no topics, while more topics are asked for than can be served. Sidecars take turns."""
    with _warm(cluster, options) as (sidecar, path, searches, collection), contextlib.ExitStack() as others:
        sidecars = {"this checkout": sidecar}
        for checkout in options.against:
            sidecars[checkout] = others.enter_context(_warm_sidecar(cluster, options, path, searches, checkout))
        probes, rounds = different_searches(collection), defaultdict(list)
        for _ in range(3):
            for name, one in sidecars.items():
                rounds[name].append(_beside_an_overload(cluster, one, path, searches, probes, options.seconds / 2))
    for name, rows in rounds.items():
        through, bare = (median(ms for row in rows for ms in row[side]) for side in (0, 1))
        print(
            f"plain, {name}, at {OVERLOAD} a second: {through:.1f} ms with ?topics=false, which is {through / bare:.2f}"
            f" of the bare cluster's {bare:.1f} ms; {mean(row[2] for row in rows):.1f} topics a second"
        )


def _beside_an_overload(cluster, sidecar, path, searches, probes, seconds):
    """The milliseconds of plain searches through the sidecar and straight to the cluster, and the topics a second."""
    through, bare = [], []
    with ThreadPoolExecutor(1) as pool:
        load = pool.submit(_at_a_rate, sidecar, path, searches, OVERLOAD, seconds)
        end = time.perf_counter() + seconds
        time.sleep(seconds / 10)
        while time.perf_counter() < end:
            for times, server, target in ((through, sidecar, f"{path}?topics=false"), (bare, cluster, path)):
                time.sleep(0.02)
                ms, status = _timed(server, target, next(probes), time.perf_counter())
                assert status != "lost"
                times.append(ms)
    rows, took = load.result()
    return through, bare, sum(status == "complete" for _, status in rows) / took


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
        print(f"crowd, {CALLERS} callers: {summary}; {memory_mb(sidecar):.0f} MB in all")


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
