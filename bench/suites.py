"""Labelled result lists.

Each is a JSON line with `query`, `language`, `groups` (id to name) and `docs` (`title`, `snippet`, and `gold`, a list
of ids). The language is for the measures only: the product detects its own.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from clustering import Hit, Result

Gold = dict[int, list[str]]  # a judged document's position, to its groups


@dataclass(frozen=True)
class Case:
    query: str
    hits: list[Hit]
    gold: Gold
    names: dict[str, str]
    language: str = "en"


def paths(data: Path) -> list[Path]:
    """The suites of ordinary searches, which are in the folder `searches`, and then those with people's groups."""
    return sorted(data.glob("searches/*.jsonl")) + sorted(data.glob("*.jsonl"))


def is_ordinary(path: Path) -> bool:
    return path.parent.name == "searches"


def read(path: Path) -> list[Case]:
    cases = []
    for line in filter(str.strip, path.read_text("utf8").split("\n")):
        record = json.loads(line)
        hits = [Hit(doc["title"], doc["snippet"]) for doc in record["docs"]]
        gold = {i: doc["gold"] for i, doc in enumerate(record["docs"]) if doc["gold"]}
        cases.append(Case(record["query"], hits, gold, record["groups"], record["language"]))
    return cases


def found(result: Result) -> list[set[int]]:
    return [set(topic.members) for topic in result.topics]
