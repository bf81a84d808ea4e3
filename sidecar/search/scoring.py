"""What a hit's score says about how well it matches the words that were searched for."""

import re

from sidecar.search import dsl, vector_scripts
from sidecar.search.text import MATCHES, Clause, Text, requires
from sidecar.wire.jsontext import Json, Object, listed

# Thai, Lao, Burmese, Khmer, kana and Han, in which one run of letters is several words.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{3}")
_OR = re.compile(r"\bOR\b|\|")
_JOINED_BY_AND = re.compile(r"\s*+(?:\S++(?:\s++(?:AND|&&)\s++\S++)++|(?:\+\S++\s*+)++)\s*+")
_BOOSTS = ("rank_feature", "distance_feature")


def is_loose(text: Text) -> bool:
    """Whether a document can match with only some of the words, as it can under the default operator, OR."""
    if not text.ranks or len(text.queries) != 1 or not all(clause.query for clause in text.clauses):
        return False
    strict = list(filter(_needs_all_its_words, text.clauses))
    words = text.words.split()
    demands = {frozenset(id(dsl.split(one.query)[1]) for one in strict if word in one.words) for word in words}
    is_several = len(words) > 1 or bool(_UNSPACED.search(text.words))
    query = _without_patterns(text.queries[0])
    return is_several and not all(requires(query, set(bodies)) for bodies in demands)


def is_by_words(text: Text) -> bool:
    """Whether nothing else, such as popularity or a favoured category, moves one hit's score against another's."""
    searched = [clause.query for clause in text.clauses]

    def check(query: Json, is_optional: bool) -> bool:
        kind, body = dsl.split(query)
        if {kind: body} in searched:
            return True
        if kind in ("bool", "dis_max", *dsl.JOINS):
            optional = {"must": is_optional, "query": is_optional, "should": True, "queries": True}
            return all(check(one, optional[key]) for key in optional for one in listed(body.get(key)))
        # A filter that stands in `must` adds the same to every score.
        return not is_optional and kind not in _BOOSTS and (kind == "constant_score" or not dsl.slots(kind))

    return all(check(query, False) for query in text.queries)


def is_by_nearness(text: Text) -> bool:
    """Whether a script ranks the matches by their distance from a vector, so that only the top ones are about it.

    A `knn` query matches only the nearest documents. Such a script matches all that its inner query does.
    """
    scripts = [clause for clause in text.clauses if vector_scripts.compares_vectors(*dsl.split(clause.vector_query))]
    return text.ranks and bool(scripts)


def by_words_alone(query: Json, text: Text) -> Object:
    """The query's matches, scored only by its clauses of text. None of those may be inside a join."""
    return {"bool": {"filter": [query], "should": [clause.query for clause in text.clauses]}}


def _without_patterns(query: Json) -> Json:
    """A regular expression beside a word is another way to find that word, as the search page's is inside keywords."""
    kind, body = dsl.split(query)
    if kind == "regexp" or (kind == "query_string" and re.fullmatch("/.*/", str(body.get("query")))):
        return None
    return {kind: dsl.map_children(kind, body, lambda child, _: _without_patterns(child))} if kind == "bool" else query


def _needs_all_its_words(clause: Clause) -> bool:
    kind, body = dsl.split(clause.query)
    is_one_word = len(clause.words) < 2 and not _UNSPACED.search("".join(clause.words))
    if is_one_word or clause.is_phrase or kind == "intervals":
        return True
    options = next(iter(body.values())) if kind in MATCHES else body
    if not isinstance(options, dict):
        return False
    syntax = str(options.get("query")) if kind.endswith("query_string") else ""
    is_and = str(options.get("operator", options.get("default_operator"))).lower() == "and"
    return (
        (is_and and not _OR.search(syntax))
        or str(options.get("minimum_should_match")) in ("100%", str(max(2, len(clause.words))))
        or bool(_JOINED_BY_AND.fullmatch(syntax))
    )
