"""What a profile costs a server: its start, its memory, and its memory after reloads."""

import contextlib
import itertools
import json
import lzma
import signal
import tempfile
import time
from pathlib import Path

import clustering
from bench.caller import memory_mb, status_of
from bench.load.abstracts import abstracts, different_searches
from clustering import Hit, Profile
from tests.support.sidecar import eventually, serving

FEW, MANY = 9, 300
RELOADS = 8
_WORKERS = 2


def reloads(cluster, options):
    """Every part is searched between two reloads, by both workers."""
    with _served(cluster, options, FEW) as (sidecar, path, search_all):
        for name, changes in (("unchanged", False), ("written anew each time", True)):
            search_all()
            sizes = [memory_mb(sidecar)]
            for _ in range(RELOADS):
                if changes:
                    Profile.save_all(Profile.load_all(path), path)
                _reload(sidecar)
                search_all()
                sizes.append(memory_mb(sidecar))
            steps = ", ".join(f"{size:.0f}" for size in sizes)
            print(f"reloads, a profile of {FEW} parts, {name}: {steps} MB, or {sizes[-1] / sizes[0]:.2f} of the start")


def parts(cluster, options):
    """Only a few parts are learnt, and saved under many names. Each copy is stored and loaded by itself."""
    with _served(cluster, options, 0) as (sidecar, _, search_all):
        without = memory_mb(sidecar)
        search_all()
        print(
            f"parts, none: the port opened after {sidecar.seconds_to_start:.1f} s; {without:.0f} MB at the start;"
            f" {memory_mb(sidecar):.0f} MB after searches"
        )
    with _served(cluster, options, MANY) as (sidecar, path, search_all):
        on_disk, at_the_start = path.stat().st_size / 1e6, memory_mb(sidecar)
        search_all()
        in_use = memory_mb(sidecar)
        Profile.save_all(Profile.load_all(path), path)
        _reload(sidecar)
        print(
            f"parts, {MANY} in {on_disk:.0f} MB: the port opened after {sidecar.seconds_to_start:.1f} s;"
            f" {at_the_start:.0f} MB at the start, which is {(at_the_start - without) / on_disk:.1f} times the file's"
            f" size more than with none; {in_use:.0f} MB after searches; {memory_mb(sidecar):.0f} MB with a new file"
        )


@contextlib.contextmanager
def _served(cluster, options, count):
    """A sidecar with a profile of so many parts, that file, and a function that searches with the first few parts."""
    names = [f"bench-part-{number}" for number in range(max(count, FEW))]
    with tempfile.TemporaryDirectory() as folder, abstracts(cluster, options.data, count=2000) as (index, collection):
        cluster.json("/_aliases", {"actions": [{"add": {"index": index, "aliases": names[:FEW]}}]})
        path, searches = Path(folder) / "topics.profile", different_searches(collection, 600, 4000)
        if count:
            Profile.save_all(map(Profile.named, itertools.cycle(_learnt(options.data)), names), path)
        began = time.monotonic()
        flags = ("--workers", _WORKERS, "--cache", 0, "--budget", 30, *(("--profile", path) if count else ()))
        with serving(cluster.url, *flags) as sidecar:
            sidecar.seconds_to_start = time.monotonic() - began

            def search_all():
                for name in names[:FEW] * 2 * _WORKERS:
                    assert status_of(sidecar, f"/{name}/_search", next(searches)) == "complete"

            yield sidecar, path, search_all


def _learnt(data):
    """A part for each corpus. Learning takes a minute, so they are kept in the temporary folder for the next run."""
    kept = Path(tempfile.gettempdir()) / "antfacets-bench.profile"
    with contextlib.suppress(ValueError):
        if kept.exists() and kept.stat().st_mtime > max(path.stat().st_mtime for path in _profile_sources()):
            return Profile.load_all(kept)
    learnt = []
    for corpus in sorted((data / "corpora").glob("*.jsonl.xz"))[:FEW]:
        with lzma.open(corpus, "rt", encoding="utf8") as file:
            learnt.append(clustering.learn([Hit(one.get("title", ""), one["body"]) for one in map(json.loads, file)]))
    Profile.save_all(learnt, kept)
    return learnt


def _profile_sources():
    return (Path(clustering.__file__).parent / "profile").glob("*.py")


def _reload(sidecar):
    def followed():
        return sidecar.log.read_text().count("worker reloaded")

    before = followed()
    sidecar.process.send_signal(signal.SIGHUP)
    eventually(lambda: followed() == before + _WORKERS, seconds=300)
