"""What text a query searches for, and in which fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sidecar.jsontext import Json, Object, listed
from sidecar.search import dsl
from sidecar.search.dsl import Role
from sidecar.search.selection import FIELD

MATCHES = ("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix")
_MULTI_FIELD = ("multi_match", "combined_fields", "simple_query_string", "query_string")
_BY_MEANING = (*dsl.VECTORS, "neural_sparse", "hybrid", "semantic", "sparse_vector")

_MAX_QUERY_CHARS = 2000

# One piece of Lucene's query syntax. Ranges, regular expressions, boosts and operators match no group.
_PIECE = re.compile(
    r"""(?P<negation>(?<![^\s(])[-!](?=\S)|\bNOT\b)
      | (?P<field>(?:[\w.*@-]|\\.)++)\s*+:
      | (?P<open>\() | (?P<close>\))
      | "(?P<phrase>(?:[^"\\]|\\.)*+)"?
      | (?P<other>[\[{][^\]}]*+[\]}]? | /(?:[^/\\]|\\.)*+/ | [<>]=?[^\s)]*+)
      | [\^~][\d.]*+ | \b(?:AND|OR)\b | [+|&]
      | (?P<word>(?:[^\s()"^~|\\]|\\.)++)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Text:
    words: str = ""
    fields: tuple[str, ...] = ()  # names or patterns
    clauses: tuple[Object, ...] = ()  # the queries whose matches make the snippets
    ranks: bool = False  # the order of the hits comes from what was searched for


@dataclass(frozen=True)
class _Clause:
    query: Object | None  # None for a search by meaning
    words: list[str]
    fields: list[str]
    scores: bool


def find(query: Json) -> Text:
    """If any text scores, that is the search. Text in filters then only narrows it, and is passed over."""
    found = list(_clauses(query, scores=True))
    scoring = [clause for clause in found if clause.scores]
    chosen = scoring or found
    by_meaning = any(clause.query is None for clause in chosen)
    return Text(
        words=" ".join(dict.fromkeys(word for clause in chosen for word in clause.words))[:_MAX_QUERY_CHARS],
        fields=tuple(sorted({field for clause in chosen for field in clause.fields})),
        clauses=() if by_meaning else tuple(clause.query for clause in chosen if clause.query),
        ranks=bool(scoring),
    )


def _clauses(query: Json, *, scores: bool) -> Iterator[_Clause]:
    kind, body = dsl.split(query)
    if kind in _BY_MEANING:
        texts = [body.get("query"), *(inner.get("query_text") for inner in body.values() if isinstance(inner, dict))]
        yield _Clause(None, [word for text in texts for word in _words(text)], [], scores)
    words, fields = _read_leaf(kind, body)
    if words:
        yield _Clause({kind: body}, words, fields, scores)
    for child, role in dsl.children(kind, body):
        if role in (Role.SCORES, Role.FILTERS):
            yield from _clauses(child, scores=scores and role is Role.SCORES)


def _read_leaf(kind: str, body: Object) -> tuple[list[str], list[str]]:
    if kind in MATCHES and len(body) == 1:
        [(field, value)] = body.items()
        text = value.get("query") if isinstance(value, dict) else value
        return [] if field == FIELD else _words(text), [field]
    if kind not in _MULTI_FIELD:
        return [], []
    default = [str(field).partition("^")[0] for field in listed(body.get("fields") or body.get("default_field"))]
    text = body.get("query")
    if kind.endswith("query_string") and isinstance(text, str):
        return _read_syntax(text[:_MAX_QUERY_CHARS], default or ["*"], has_fields=kind == "query_string")
    return _words(text), default or ["*"]


def _read_syntax(text: str, default: list[str], *, has_fields: bool) -> tuple[list[str], list[str]]:
    """The words that a query string looks for, and their fields. A field or a negation lasts for one term or group."""
    words: list[str] = []
    fields: list[str] = []
    groups = [(default, False)]
    scope, negated = groups[-1]
    for piece in _PIECE.finditer(text):
        kind = piece.lastgroup
        value = piece[kind].replace("\\", "") if kind else ""
        if kind == "negation":
            negated = True
        elif kind == "field" and has_fields:
            scope = [value]
        elif kind == "open":
            groups.append((scope, negated))
        elif kind:
            if kind == "close" and len(groups) > 1:
                groups.pop()
            elif kind != "other" and not negated and scope != ["_exists_"] and (found := _words(value.strip("*?"))):
                words += found
                fields += scope
            scope, negated = groups[-1]
    return words, fields


def _words(text: Json) -> list[str]:
    if text is None or isinstance(text, dict | list):
        return []
    return [word for word in str(text)[:_MAX_QUERY_CHARS].split() if any(map(str.isalnum, word))]
