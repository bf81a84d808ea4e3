"""Measures what rises in a log, and how good its keys are: python -m bench.logs DATA

DATA holds `corpora/logs.jsonl.xz`. A line's first tag is its system, and its `category` is its message. Five rare
messages of each system are held back, and the other lines are the background.

- Quiet periods: random lines of the background, so any key is a false alarm.
- New messages: six lines of a held-back message, among a random quarter of the background.
- Grades: `log_grades.json` has a model's grades for the keys of these four logs and of PostgreSQL, MongoDB, etcd,
  OpenSearch and dpkg. The shares of good keys are those of `kinds.chance`.
"""

import argparse
import json
import lzma
import random
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from clustering.logs import kinds
from sidecar.commands.demo.opensearch import opensearch
from tests.support import corpus
from tests.support.all_matches import ALL
from tests.support.http import Server
from tests.support.sidecar import serving

QUIET_SIZES = [40, 100, 200, 400, 800] * 4
HELD_BACK, NEW_LINES = 5, 6
RARE = range(NEW_LINES, 61)  # lines of a message

_KEYWORD = {"type": "keyword"}
MAPPINGS = {"properties": {"body": {"type": "text"}, "category": _KEYWORD, "periods": _KEYWORD}}


def rising(sidecar, index, period):
    """The commonest message of each key that rose."""
    background = {"terms": {"periods": ["usual", period]}}
    facet = {
        "significant_terms": {"field": ALL, "background_filter": background},
        "aggs": {"messages": {"terms": {"field": "category"}}},
    }
    reply = sidecar.json(f"/{index}/_search", {"query": {"term": {"periods": period}}, "aggs": {"r": facet}})
    return [key["messages"]["buckets"][0]["key"] for key in reply["aggregations"]["r"]["buckets"]]


def measure(cluster, sidecar, system, lines, chance):
    sizes = Counter(line["category"] for line in lines)
    held_back = chance.sample([message for message, size in sizes.items() if size in RARE], HELD_BACK)
    lines = [{"body": line["body"], "category": line["category"], "periods": []} for line in lines]
    usual = [line for line in lines if line["category"] not in held_back]
    quiet = {f"quiet {number}": chance.sample(usual, size) for number, size in enumerate(QUIET_SIZES)}
    periods = {"usual": usual, **quiet}
    for message in held_back:
        new = [line for line in lines if line["category"] == message][:NEW_LINES]
        periods[message] = new + chance.sample(usual, len(usual) // 4)
    for period, members in periods.items():
        for line in members:
            line["periods"].append(period)
    with corpus.indexed(cluster, dict(enumerate(lines)), MAPPINGS, "bench") as index:
        alarms = sum(bool(rising(sidecar, index, period)) for period in quiet)
        found = sum(message in rising(sidecar, index, message) for message in held_back)
    print(f"{system:10} | something rose in {alarms} of {len(quiet)} | new messages {found} of {HELD_BACK}")


def print_grades():
    are_good = defaultdict(list)
    for grade, keys in json.loads(Path(__file__).with_name("log_grades.json").read_text("utf8")).items():
        for key in keys:
            are_good[kinds.length(key)].append(grade in ("great", "good"))
    for words, each in sorted(are_good.items()):
        print(f"keys of {words} words | {mean(each):.2f} of {len(each)} are good")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    systems = defaultdict(list)
    with lzma.open(options.data / "corpora" / "logs.jsonl.xz", "rt", encoding="utf8") as file:
        for line in map(json.loads, file):
            systems[line["tags"][0]].append(line)
    chance = random.Random(options.seed)
    with opensearch() as url, serving(url, "--workers", 1) as sidecar:
        for system, lines in systems.items():
            measure(Server(url), sidecar, system, lines, chance)
    print_grades()


if __name__ == "__main__":
    main()
