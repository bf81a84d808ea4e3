"""Asks the cluster which matches of a sample hold each candidate key.

The window's snippets cannot say: a click searches whole documents, with the index's own analyzers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sidecar.facet.queries import MOST_CLAUSES, Phrases
from sidecar.outcome import HitId
from sidecar.topics.all_matches.sample import Sample
from sidecar.topics.calls.window_query import TooManyClauses

NO_TEXT_FIELD = "the indices have no text field to search"
NO_KEY_IS_FOUND = "the fields cannot be searched for the phrases in their text: name others in the setting `fields`"

_CLAUSE_LIMIT = 1000  # the cluster allows 1,024 in a query


@dataclass(frozen=True)
class Trial:
    hits: frozenset[HitId]  # the matches that were tried
    holders: dict[str, frozenset[HitId]]  # for each key that could be tried, those that hold it


def run(sample: Sample, phrases: Phrases, keys: Sequence[str]) -> Trial:
    ids = list(sample.drawn)
    held: dict[HitId, set[str]] = {}
    tried: list[str] = []
    batches = list(_batches(keys, phrases))
    while batches:
        batch = batches.pop(0)
        by_name = {f"antfacets-{number}": key for number, key in enumerate(batch)}
        try:
            found = sample.query.matched(ids, [phrases.for_keys([key], name) for name, key in by_name.items()])
        except TooManyClauses:
            # An analyzer can make several clauses of a word, as `keyword_repeat` and synonyms do. A key that is too
            # much alone could not be clicked either.
            half = len(batch) // 2
            batches[:0] = [batch[:half], batch[half:]] if half else []
            continue
        tried += batch
        for hit, names in found.items():
            held.setdefault(hit, set()).update(by_name[name] for name in names if name in by_name)

    holders = {key: frozenset(hit for hit, its in held.items() if key in its) for key in tried}
    return Trial(frozenset(held), holders)


def _batches(keys: Sequence[str], phrases: Phrases) -> Iterator[list[str]]:
    """As many keys at a time as one query can hold. That is all of them, unless there are many fields.

    A name of the vocabulary with more phrases than that could not be clicked, and is left out.
    """
    batch: list[str] = []
    clauses = 0
    for key in (key for key in keys if phrases.clauses(key) <= _CLAUSE_LIMIT):
        if batch and clauses + phrases.clauses(key) > MOST_CLAUSES:
            yield batch
            batch, clauses = [], 0
        batch.append(key)
        clauses += phrases.clauses(key)
    yield batch
