"""Every figure of docs/sizing.md: python -m bench.load [CASE ...] [--data DATA]

It starts an OpenSearch, times the sidecar beside the bare cluster in the same run, and sends only to loopback.
Most cases need DATA: a folder that holds `corpora/ohsumed.jsonl.xz`, with `id`, `title` and `body` on each line, and
`searches/ohsumed.jsonl`, a suite of result lists. snippets, reloads and parts use the other corpora there too.
"""

import argparse
import contextlib
from pathlib import Path

from bench.load import large_index, overhead, pressure, profiles, snippets, windows
from sidecar.commands.demo import wikipedia
from sidecar.commands.demo.opensearch import opensearch
from tests.support.http import Server


def by_name(*cases):
    return {case.__name__: case for case in cases}


ON_WIKIPEDIA = by_name(overhead.passing, overhead.topics, overhead.selection, overhead.first_start)
WITH_DATA = by_name(pressure.cpu, pressure.thousand, pressure.plain, pressure.steady, pressure.crowd, pressure.same)
WITH_DATA |= by_name(profiles.reloads, profiles.parts, windows.cost, large_index.large, snippets.snippets)
CASES = by_name(overhead.start, overhead.bulk, overhead.soak, windows.replies, windows.bodies, windows.histogram)
CASES |= ON_WIKIPEDIA | WITH_DATA


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; by default all")
    parser.add_argument("--port", type=int, help="use the throw-away OpenSearch on this local port, not a new one")
    parser.add_argument("--data", type=Path, help="the folder of corpora and searches")
    parser.add_argument("--seconds", type=int, default=10, help="how long each load lasts; warming up scales with it")
    parser.add_argument("--documents", type=int, default=300_000, help="the size of the index of the case large")
    parser.add_argument("--against", type=Path, action="append", default=[], help="a checkout for plain to run too")
    arguments = parser.parse_args()
    names = arguments.cases or [name for name in CASES if arguments.data or name not in WITH_DATA]
    if unknown := set(names) - CASES.keys():
        parser.error(f"unknown case {min(unknown)}")
    if not arguments.data and (needy := WITH_DATA.keys() & names):
        parser.error(f"the case {min(needy)} needs --data")
    with contextlib.nullcontext(f"http://127.0.0.1:{arguments.port}") if arguments.port else opensearch() as url:
        cluster = Server(url)
        if ON_WIKIPEDIA.keys() & names and cluster.get(f"/{wikipedia.INDEX}").status == 404:
            wikipedia.load(url)
        for name in names:
            CASES[name](cluster, *([arguments] if name in WITH_DATA else []))


if __name__ == "__main__":
    main()
