"""The passages as the cluster's highlighter cuts them: how to ask for them, and how to read the answer."""

import re
from collections.abc import Iterable, Mapping, Sequence

from sidecar.search.text import Clause
from sidecar.topics.snippets.matches import Fit
from sidecar.topics.snippets.passages import PASSAGE_CHARS, PASSAGES, Passages, Values, start_of
from sidecar.wire.jsontext import Object

_MARK = "\ue000"  # stands before a match. It is for private use, so no text needs it
_LONGEST_WORD = 2000
_UNBROKEN = re.compile(rf"(?<![!-~])[!-~]{{{_LONGEST_WORD}}}")


def request(names: Iterable[str], clauses: Sequence[Clause], *, plain: bool, opening: int) -> Object:
    """Ask for the text around the clauses' matches, or for the `opening` characters of a field that has none.

    The default highlighter keeps sentences whole, and words however long. The `plain` one stops at a length.
    """
    # Elasticsearch highlights a `semantic_text` field only for a vector query or `match_all`.
    queries = [clause.query or {"match_all": {}} for clause in clauses] or [{"match_all": {}}]
    return {
        **({"type": "plain"} if plain else {}),
        "pre_tags": [_MARK],
        "post_tags": [""],
        "require_field_match": False,
        "highlight_query": {"bool": {"should": queries}},
        "number_of_fragments": PASSAGES,
        "fragment_size": PASSAGE_CHARS,
        "no_match_size": opening,
        "fields": {name: {} for name in names},
    }


def need_plain(documents: Iterable[Values]) -> bool:
    """Whether the default highlighter could answer with passages of any length, as it does for encoded files."""
    return any(_UNBROKEN.search(value) for values in documents for field in values.values() for value in field)


def found_in(values: Sequence[str], fragments: Sequence[str]) -> list[str]:
    """The fragments that are parts of these values."""
    return [fragment for fragment in fragments if any(fragment.replace(_MARK, "") in value for value in values)]


def read(highlights: Values, sources: Mapping[str, str]) -> dict[str, Passages]:
    """By source field. A multi-field has the text of its source, so the one in which the query matched speaks for it.

    The order of the fields is ours, as the cluster's can change from one reply to the next.
    """
    found: dict[str, Passages] = {}
    for name in (*filter(highlights.__contains__, sources), *sorted(highlights.keys() - sources.keys())):
        fragments, source = highlights[name], sources.get(name, name)
        fit = Fit.WORD if any(_MARK in fragment for fragment in fragments) else Fit.NONE
        if source not in found or fit > found[source].fit:
            texts = [start_of(fragment.replace(_MARK, ""), 2 * PASSAGE_CHARS) for fragment in fragments]
            found[source] = Passages(texts, fit)
    return found
