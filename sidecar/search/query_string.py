"""Translates a `query_string` that names `_topics.all` into a `bool` query, in which each key is a `term` clause.

luqum parses the string. The parts on real fields stay `query_string` queries, so the cluster still interprets them.
"""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cachetools import LRUCache, cached
from luqum import tree  # type: ignore[import-untyped]
from luqum.thread import parse  # type: ignore[import-untyped]

from sidecar.search.selection import ALL_FIELD
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Object, listed

_LONGEST = 50_000  # characters
_DEEPEST = 20  # brackets
_PASSED_OVER = r""" "(?:[^"\\]|\\.)*+" | /(?:[^/\\]|\\.)*+/ | \\. """  # phrases, regular expressions and escapes
# What luqum reads otherwise than Lucene does.
_UNKNOWN_TO_LUQUM = re.compile(
    _PASSED_OVER
    + r"""
        | (?<![^\s(:])(?P<literal>'|[-+!](?=\s))
        | (?P<operator>!|(?<!\S)(?:&&|\|\|)(?!\S))""",
    re.VERBOSE | re.DOTALL,
)
# Ranges, of which luqum refuses some, such as `>-1` and a time with `+01:00`.
_RANGE = re.compile(
    _PASSED_OVER
    + r"""
        | (?P<range>[\[{][^\[\]{}]++[\]}] | (?<![^\s(:])[<>]=?-[\d.]++(?![^\s)]))""",
    re.VERBOSE | re.DOTALL,
)
_OPERATORS = {"&&": "AND", "||": "OR", "!": " NOT "}
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_SYNTAX_IN_A_WORD = re.compile(r'[*?"/]')
_WILDCARD = re.compile(r"[*?]")
_EVERY_DOCUMENT = "*:*^0"  # which adds nothing to a score
_OF_THE_WHOLE_QUERY = ("boost", "_name")
_DEFAULT_FIELDS = ("fields", "default_field")


class _Unsupported(ValueError):
    """The string does with the field what no selection can, such as a wildcard or a range."""


@dataclass
class _Clause:
    """One member of a list such as `a AND -b c`. Lucene gives its operators no precedence, so the list is flat."""

    node: tree.Item
    text: str
    conjunction: str | None  # the AND or OR before it
    modifier: str | None  # "must" for `+`, and "must_not" for `-`, `!` or NOT
    occur: str = "should"
    is_run: bool = False  # of bare words, which Lucene hands to the field as one text


def as_bool_query(body: Object) -> Object | None:
    """The same query with `term` and `exists` clauses. None if it does not use the field, or in an unsupported way."""
    text = body.get("query")
    if not isinstance(text, str) or len(text) > _LONGEST:
        return None
    if ALL_FIELD not in text.replace("\\", "") and ALL_FIELD not in _default_fields(body):
        return None
    return _translated(body)


@cached(LRUCache(64), key=jsontext.dumps, lock=threading.Lock())
def _translated(body: Object) -> Object | None:
    """Cached, as a search's query is walked many times, and those walks tell clauses apart by their identity."""
    defaults = _default_fields(body)
    changes_the_keys = body.get("escape") in (True, "true") or "analyzer" in body or "quote_analyzer" in body
    if changes_the_keys or (ALL_FIELD in defaults and len(defaults) > 1):
        return None
    field = ALL_FIELD if ALL_FIELD in defaults else None
    left_out = ("query", "minimum_should_match", *_OF_THE_WHOLE_QUERY, *(_DEFAULT_FIELDS if field else ()))
    options = {name: value for name, value in body.items() if name not in left_out}
    try:
        source = _UNKNOWN_TO_LUQUM.sub(_respelled, body["query"])
        query = _Translator(source, options, field).selecting(parse(_RANGE.sub(_masked, source)))
    except (ValueError, ArithmeticError, RecursionError):  # luqum reads a boost as a Decimal
        return None
    # On a real field, `minimum_should_match` counts clauses that only the field's analyzer knows.
    if query is None or (body.get("minimum_should_match") is not None and "bool" in query):
        return None
    whole = {name: body[name] for name in _OF_THE_WHOLE_QUERY if name in body}
    return {"bool": {"must": [query], **whole}} if whole else query


def _respelled(found: re.Match[str]) -> str:
    if found["literal"]:
        return "\\" + found["literal"]
    return _OPERATORS[found["operator"]] if found["operator"] else found[0]


def _masked(found: re.Match[str]) -> str:
    """A regular expression as long as the range, so that each clause keeps its position in the source."""
    return f"/{'x' * (len(found[0]) - 2)}/" if found["range"] else found[0]


@dataclass(frozen=True)
class _Translator:
    source: str
    options: Object  # for the parts on real fields
    field: str | None  # of a word that names none. None stands for the query's real default fields
    depth: int = 0

    @property
    def _default_occur(self) -> str:
        return "must" if str(self.options.get("default_operator")).lower() == "and" else "should"

    def selecting(self, node: tree.Item) -> Object | None:
        """The query for a list of clauses. None if it is on real fields only, and so needs no translation."""
        if self.depth > _DEEPEST:
            raise _Unsupported
        clauses = _with_runs_joined(self._clauses(node))
        _set_occurs(clauses, self._default_occur)
        queries = [self._selection(clause) for clause in clauses]
        if not any(queries):
            return None
        if len(clauses) == 1 and clauses[0].occur != "must_not":
            return queries[0]
        by_occur: Object = {}
        required_texts = []
        for clause, query in zip(clauses, queries, strict=True):
            if query is None and clause.occur == "must":
                required_texts.append(self._real_text(clause))
            else:
                by_occur.setdefault(clause.occur, []).append(query or self._real_query(self._real_text(clause)))
        if required_texts:
            # Lucene passes over a stop word that has other clauses beside it, but one that is alone matches nothing.
            text = " AND ".join([*required_texts, _EVERY_DOCUMENT])
            by_occur.setdefault("must", []).insert(0, self._real_query(text))
        return {"bool": by_occur}

    def _clauses(self, node: tree.Item) -> list[_Clause]:
        clauses = []
        conjunction = modifier = None
        for member in _flattened(node):
            if isinstance(member, str):
                conjunction = member
                continue
            if isinstance(member, tree.Plus | tree.Prohibit | tree.Not):
                modifier = "must" if isinstance(member, tree.Plus) else "must_not"
                member = member.a
            text = self.source[member.pos : member.pos + member.size].strip()
            clauses.append(_Clause(member, text, conjunction, modifier))
            conjunction = modifier = None
        return clauses

    def _selection(self, clause: _Clause) -> Object | None:
        """The query for one clause. None if it is on real fields only."""
        if clause.is_run:
            return _term(clause.text) if self.field == ALL_FIELD else None
        return self._selection_in(clause.node)

    def _selection_in(self, node: tree.Item) -> Object | None:
        if isinstance(node, tree.Boost):
            query = self._selection_in(node.expr)
            return query and {"bool": {"must": [query], "boost": float(node.force)}}
        if isinstance(node, tree.SearchField):
            inside = replace(self, field=_unescaped(node.name), depth=self.depth + 1)
            return inside._selection_in(node.expr)
        if isinstance(node, tree.BaseGroup):
            return replace(self, depth=self.depth + 1).selecting(node.expr)
        if self.field == "_exists_" and isinstance(node, tree.Term) and _unescaped(node.value).strip('"') == ALL_FIELD:
            return {"exists": {"field": ALL_FIELD}}
        return _key_query(node) if self.field == ALL_FIELD else None

    def _real_text(self, clause: _Clause) -> str:
        """The clause as it must be written outside its group."""
        if self.field not in (None, ALL_FIELD):
            return f"{self.field}:({clause.text})"
        return f"({clause.text})" if clause.is_run else clause.text

    def _real_query(self, text: str) -> Object:
        return {"query_string": {**self.options, "query": text}}


def _flattened(node: tree.Item) -> Iterator[tree.Item | str]:
    """The operands and conjunctions as they were written, without the precedence that luqum gave them."""
    if not isinstance(node, tree.BaseOperation):
        yield node
        return
    for position, operand in enumerate(node.operands):
        if position and node.op:
            yield node.op
        yield from _flattened(operand)


def _with_runs_joined(clauses: list[_Clause]) -> list[_Clause]:
    """The clauses, with adjacent bare words as one. So on a keyword field, `flat tyre` is one key."""
    joined: list[_Clause] = []
    previous_is_bare = False
    for clause, following in zip(clauses, [*clauses[1:], None], strict=True):
        has_operator = clause.conjunction or clause.modifier or (following and following.conjunction)
        is_plain_word = isinstance(clause.node, tree.Word) and not _WILDCARD.search(_ESCAPE.sub("", clause.text))
        is_bare = is_plain_word and not has_operator
        if is_bare and previous_is_bare:
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text} {clause.text}", is_run=True)
        else:
            joined.append(clause)
        previous_is_bare = is_bare
    return joined


def _set_occurs(clauses: list[_Clause], default: str) -> None:
    """As Lucene's `QueryParserBase.addClause` does: a conjunction decides for the clauses on both of its sides."""
    for previous, clause in zip([None, *clauses], clauses, strict=False):
        by_conjunction = {"AND": "must", "OR": "should", None: default}[clause.conjunction]
        reaches_back = clause.conjunction == "AND" or (clause.conjunction == "OR" and default == "must")
        if previous and previous.occur != "must_not" and reaches_back:
            previous.occur = by_conjunction
        plus_is_ignored = clause.modifier == "must" and default == "must"
        clause.occur = clause.modifier if clause.modifier and not plus_is_ignored else by_conjunction


def _key_query(node: tree.Item) -> Object:
    if isinstance(node, tree.Phrase):
        return {"term": {ALL_FIELD: _unescaped(node.value[1:-1])}}
    if not isinstance(node, tree.Word):
        raise _Unsupported
    return {"exists": {"field": ALL_FIELD}} if node.value == "*" else _term(node.value)


def _term(words: str) -> Object:
    if _SYNTAX_IN_A_WORD.search(_ESCAPE.sub("", words)):
        raise _Unsupported
    return {"term": {ALL_FIELD: _unescaped(words)}}


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[2], text)


def _default_fields(body: Object) -> list[str]:
    """Without their boosts."""
    return [str(name).partition("^")[0] for name in listed(body.get("fields") or body.get("default_field"))]
