"""What text a query searches for, and in which fields."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from sidecar.search import dsl, vector_scripts
from sidecar.search.dsl import Role
from sidecar.search.selection import FIELD
from sidecar.wire.jsontext import Json, Object, listed

MATCHES = ("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix")
_MULTI_FIELD = ("multi_match", "combined_fields", "simple_query_string", "query_string", "more_like_this")
_BY_MEANING = (*dsl.VECTORS, "neural_sparse", "semantic", "sparse_vector", "text_expansion")
# These search for text on a text field, and filter on any other.
_TERM_LEVEL = ("term", "terms", "prefix", "wildcard", "fuzzy", "regexp", "terms_set")
_SPANS_INSIDE = ("clauses", "match", "include", "big", "little", "query")

_MAX_QUERY_CHARS = 2000
_MAX_TERMS = 32  # read of a `terms` query

# One piece of Lucene's query syntax. Boosts and operators match no group.
_PIECE = re.compile(
    r"""(?P<negation>(?<![^\s(])[-!](?=\S)|\bNOT\b)
      | (?P<field>(?:[\w.*@-]|\\.)++)\s*+:
      | (?P<open>\() | (?P<close>\))
      | "(?P<phrase>(?:[^"\\]|\\.)*+)"?
      | (?P<range>[\[{][^\]}]*+[\]}]? | [<>]=?[^\s)]*+)
      | (?P<regexp>/(?:[^/\\]|\\.)*+/)
      | [\^~][\d.]*+ | \b(?:AND|OR)\b | [+|&]
      | (?P<word>(?:[^\s()"^~|\\]|\\.)++)""",
    re.VERBOSE,
)


HoldsText = Callable[[str], bool | None]  # of a field's name or a pattern. None if that is not known


@dataclass(frozen=True)
class Clause:
    """One query that searches for text."""

    query: Object | None  # None for a search by meaning, whose hits need not hold the words
    words: tuple[str, ...]
    fields: tuple[str, ...]  # names or patterns
    scores: bool = True
    needs_mapping: bool = False  # it counts only once its field is known to be text
    is_phrase: bool = False
    join: Object | None = None  # the outermost `nested`, `has_child` or `has_parent` query around it
    vector_query: Object | None = None  # of a search by meaning: the query that compares vectors


@dataclass(frozen=True)
class Text:
    words: str = ""
    fields: tuple[str, ...] = ()  # names or patterns
    clauses: tuple[Clause, ...] = ()  # those whose matches make the snippets
    ranks: bool = False  # the order of the hits comes from what was searched for
    is_in_every_hit: bool = False
    queries: tuple[Json, ...] = ()  # in which it was found

    def given(self, holds_text: HoldsText) -> "Text":
        """Found again, now that the mapping tells that a `prefix` searches for text, or that a `match` does not."""
        return replace(find(*self.queries, holds_text=holds_text), ranks=self.ranks) if self.queries else self


def find(*queries: Json, holds_text: HoldsText = lambda _: None) -> Text:
    """If any text scores, that is the search. Text in filters then only narrows it, and is passed over.

    Several queries are alternatives, as those of a retriever are.
    """
    every = [clause for query in queries for clause in _clauses(query, scores=True, join=None)]
    usable = [clause for clause in every if not clause.needs_mapping or any(map(holds_text, clause.fields))]
    found = [clause for clause in usable if not _may_only_filter(clause)]
    found = [clause for clause in found if not _is_on_keywords(clause, holds_text)] or found
    scoring = [clause for clause in found if clause.scores]
    chosen = scoring or found or [replace(clause, fields=("*",)) for clause in usable]
    bodies = {id(dsl.split(clause.query)[1]) for clause in chosen if clause.query}
    return Text(
        words=" ".join(dict.fromkeys(word for clause in chosen for word in clause.words))[:_MAX_QUERY_CHARS],
        fields=tuple(sorted({field for clause in chosen for field in clause.fields})),
        clauses=tuple(chosen),
        ranks=bool(scoring),
        is_in_every_hit=bool(bodies) and all(requires(query, bodies) for query in queries),
        queries=queries,
    )


def _may_only_filter(clause: Clause) -> bool:
    """Such as a `term` on a category that was mapped as text by default. It must not narrow the fields read."""
    return clause.needs_mapping and (not clause.scores or dsl.split(clause.query)[0].startswith("term"))


def _is_on_keywords(clause: Clause, holds_text: HoldsText) -> bool:
    return bool(clause.query and clause.fields) and all(holds_text(name) is False for name in clause.fields)


def _clauses(query: Json, *, scores: bool, join: Object | None) -> Iterator[Clause]:
    kind, body = dsl.split(query)
    if kind in _BY_MEANING:
        named = (str(body["field"]),) if kind == "semantic" and "field" in body else ()  # the others name vectors
        words = [word for text in _texts_for_a_model(body) for word in _words(text)]
        yield Clause(None, tuple(words), named, scores, join=join, vector_query={kind: body})
    elif kind in _TERM_LEVEL:
        for field in body.keys() - {"boost", "_name"}:
            yield Clause(
                {kind: body}, tuple(_terms(kind, body[field])), (field,), scores, needs_mapping=True, join=join
            )
    else:
        words, fields = _read_leaf(kind, body)
        if fields:
            # These two get no `topics` key unasked: a regular expression, and a list of similar documents.
            needs_mapping = not words or kind == "more_like_this"
            yield Clause({kind: body}, tuple(words), tuple(fields), scores, needs_mapping, _is_phrase(kind, body), join)
    join = join or ({kind: body} if kind in dsl.JOINS or _guards_a_join(kind, body) else None)
    inside = [
        clause
        for child, role in dsl.children(kind, body)
        if role in (Role.SCORES, Role.FILTERS)
        for clause in _clauses(child, scores=scores and role is Role.SCORES, join=join)
    ]
    yield from inside
    if vector_scripts.compares_vectors(kind, body) and all(clause.needs_mapping for clause in inside):
        yield Clause(None, (), (), scores, join=join, vector_query={kind: body})


def _texts_for_a_model(body: Object) -> Iterator[Json]:
    """What a search by meaning has a model turn into a vector."""
    yield body.get("query")
    yield from (options.get("query_text") for options in body.values() if isinstance(options, dict))
    _, builder = dsl.split(body.get("query_vector_builder"))
    yield builder.get("model_text")


def _guards_a_join(kind: str, body: Object) -> bool:
    """Whether it only keeps a join to some indices. Without that, the join is an error in an index that lacks it."""
    parts = [dsl.split(child) for child, _ in dsl.children(kind, body)] if kind == "bool" else []
    has_guard = any(inner in ("term", "terms") and "_index" in fields for inner, fields in parts)
    return len(parts) == 2 and has_guard and any(inner in dsl.JOINS for inner, _ in parts)


def requires(query: Json, bodies: set[int]) -> bool:
    """Whether a document can match the query only by matching one of the clauses that have these bodies."""
    kind, body = dsl.split(query)

    def under(*keys: str) -> list[bool]:
        return [requires(child, bodies) for key in keys for child in listed(body.get(key))]

    if kind == "bool":
        musts, shoulds = under("must", "filter"), under("should")
        needs_a_should = str(body.get("minimum_should_match", 0 if musts else 1)) != "0"
        return any(musts) or (needs_a_should and bool(shoulds) and all(shoulds))
    if kind in ("dis_max", "hybrid"):
        return all(under("queries"))
    return id(body) in bodies or (kind not in dsl.VECTORS and any(under(*dsl.slots(kind)[:1])))


def _read_leaf(kind: str, body: Object) -> tuple[list[str], list[str]]:
    """A query's words, and the fields that it searches. There are no fields if it searches for nothing."""
    if kind in (*MATCHES, "common") and len(body) == 1:
        [(field, value)] = body.items()
        words = [] if field == FIELD else _words(value.get("query") if isinstance(value, dict) else value)
        return words, [field] if words else []
    if kind == "intervals":
        return [word for rule in body.values() for word in _read_intervals(rule)], list(body)
    if "span" in kind:
        spans = list(_read_spans(kind, body))
        return [word for _, words in spans for word in words], [field for field, _ in spans]
    if kind not in _MULTI_FIELD:
        return [], []
    default = [str(field).partition("^")[0] for field in listed(body.get("fields") or body.get("default_field"))]
    text = body.get("like" if kind == "more_like_this" else "query")
    if kind.endswith("query_string") and isinstance(text, str):
        return _read_syntax(text[:_MAX_QUERY_CHARS], default or ["*"], has_fields=kind == "query_string")
    words = [word for one in listed(text)[:_MAX_TERMS] for word in _words(one)]
    return words, (default or ["*"]) if words else []


def _is_phrase(kind: str, body: Object) -> bool:
    if kind.endswith("query_string"):
        return bool(re.fullmatch(r'\s*"[^"]*"\s*', str(body.get("query"))))
    return "phrase" in kind or "phrase" in str(body.get("type")) or kind == "span_near"


def _read_intervals(rule: Json) -> Iterator[str]:
    """A rule's `filter` says where its words must stand, and adds none."""
    for key, value in rule.items() if isinstance(rule, dict) else ():
        if key in ("query", "prefix", "pattern", "term") and isinstance(value, str):
            yield from _words(value.strip("*?"))
        elif key not in ("filter", "regexp"):
            for inner in listed(value):
                yield from _read_intervals(inner)


def _read_spans(kind: str, body: Object) -> Iterator[tuple[str, Sequence[str]]]:
    """The field and the words of each term."""
    if kind == "span_term" or kind in _TERM_LEVEL:
        yield from ((field, _terms(kind, value)) for field, value in body.items())
    else:
        for inner in (one for key in _SPANS_INSIDE for one in listed(body.get(key))):
            yield from _read_spans(*dsl.split(inner))


def _terms(kind: str, value: Json) -> list[str]:
    if isinstance(value, dict):
        value = next((value[key] for key in ("value", kind, "term", "terms") if key in value), None)
    terms = [] if kind == "regexp" else listed(value)[:_MAX_TERMS]
    return [word.strip("*?") for term in terms for word in _words(term)]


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
            elif kind != "range" and not negated and scope != ["_exists_"]:
                found = [] if kind == "regexp" else _words(value.strip("*?"))
                words += found
                fields += scope if found or (kind == "regexp" and has_fields) else ()
            scope, negated = groups[-1]
    return words, fields


def _words(text: Json) -> list[str]:
    if text is None or isinstance(text, dict | list):
        return []
    return [word for word in str(text)[:_MAX_QUERY_CHARS].split() if any(map(str.isalnum, word))]
