"""Which of a search's matches stand for it: some to read for candidate keys, and some to try those on.

Only one query, the draw, has to score every match. The others ask for hits by their ids, or for the top ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from clustering import inspection
from sidecar.config.settings import Settings
from sidecar.outcome import HitId
from sidecar.proxy.call import Call
from sidecar.search import dsl, hybrid, scoring
from sidecar.search.text import Text
from sidecar.search.text import find as find_text
from sidecar.search.window import Window
from sidecar.topics import weak_hits
from sidecar.topics.calls.own_calls import Rejected
from sidecar.topics.calls.window_query import WindowQuery
from sidecar.topics.hits import Fetched
from sidecar.topics.snippets.fetch import Fetcher
from sidecar.wire.jsontext import Json, Object

_DRAWN = 400  # the share that holds a key is then known to within 5 points, however many documents match
# Top hits give the more telling keys, but only a sample finds those that most of the matches hold.
_TOP_SHARE = 0.4  # as many top hits as this share of the sample

# Replicas agree on `_seq_no`, so every replica draws the same sample.
_AT_RANDOM = {"random_score": {"seed": 1, "field": "_seq_no"}, "boost_mode": "replace"}
_CHOOSE_THEIR_OWN_HITS = {"knn", "retriever", "sub_searches", "rank"}


@dataclass(frozen=True)
class Sample:
    hits: Fetched  # to read
    drawn: Sequence[HitId]  # to try the keys on
    query: WindowQuery  # which can ask about all of those


@dataclass(frozen=True)
class Sampler:
    """For one search."""

    fetcher: Fetcher
    call: Call
    indices: Sequence[str]
    settings: Settings
    deadline: float

    def take(self, window: Window) -> Sample:
        # Every call must go to the same copies of the shards, though they wrap the query differently.
        window = replace(window, params=window.params_with(self.settings.preference))
        text = self.fetcher.text_of(self.call, window, self.indices, self.deadline)
        try:
            if scoring.is_by_nearness(text):  # every document matches, and only the nearest are about the search
                return self._of_top(window)
            ranked = _ranked_by_words(window, text)
            return self._of_good_hits(window, ranked, text) if ranked else self._of_all(window)
        except Rejected as error:
            if not may_work_unshuffled(window, error):
                raise
        return self._of_top(window) if ranked is window else self._first_of(window)

    def _of_top(self, window: Window) -> Sample:
        top = self._fetch(window, self.settings.window)
        return Sample(top, top.ids, self._query(window, _DRAWN))

    def _of_good_hits(self, window: Window, ranked: Window, text: Text) -> Sample:
        """For a search in which some of the words are enough. `ranked` is its window, scored by the words alone."""
        sample = self._of_top(ranked)
        top = sample.hits
        content_words = inspection.content_words(text.words, top.texts, self.settings.language)
        if len(content_words) == 1 and (plain := _with_only(content_words[0], window, text)):
            return self._of_all(plain)
        if top.is_every_match or not weak_hits.are_all_good(top.texts):
            return sample
        # There are more good hits than a window holds, so they are sampled as the matches of any other search.
        only_good = {} if top.least_good_score is None else {"min_score": top.least_good_score}
        return self._of_all(replace(ranked, body=ranked.body | only_good), top)

    def _of_all(self, window: Window, top: Fetched | None = None) -> Sample:
        at_random = shuffled(window)
        sample = self._first_of(at_random)
        count = min(round(self._size * _TOP_SHARE), self.settings.max_window - self._size)
        are_all_read = len(sample.drawn) < sample.query.size and len(sample.drawn) <= self._size
        if are_all_read or not (count and window.text.ranks) or at_random is window:
            return sample
        top = top or self._fetch(window, count)
        texts = dict(zip(sample.hits.ids, sample.hits.texts, strict=True))
        texts |= zip(top.ids[:count], top.texts[:count], strict=True)
        hits = replace(sample.hits, ids=list(texts), texts=list(texts.values()), gap=sample.hits.gap or top.gap)
        return replace(sample, hits=hits)

    def _first_of(self, window: Window) -> Sample:
        query = self._query(window, max(_DRAWN, self._size))
        page = query.ids()
        drawn = tuple(page.hits)
        hits = self._fetch(replace(window, only=drawn[: self._size]), self._size)
        return Sample(replace(hits, gap=page.gap or hits.gap), drawn, query)

    @property
    def _size(self) -> int:
        return min(self.settings.window, round(self.settings.max_window / (1 + _TOP_SHARE)))

    def _fetch(self, window: Window, size: int) -> Fetched:
        return self.fetcher.fetch(self.call, window, self.indices, self._sized(size), self.deadline)

    def _query(self, window: Window, size: int) -> WindowQuery:
        return self.fetcher.query(self.call, window, self.indices, self._sized(size), self.deadline)

    def _sized(self, size: int) -> Settings:
        return self.settings.model_copy(update={"window": size})


def shuffled(window: Window) -> Window:
    """The same matches in a seeded random order. A search that cannot be reordered is given back as it is."""
    body = window.body
    if body.keys() & _CHOOSE_THEIR_OWN_HITS or (dsl.split(body.get("query"))[0] == "hybrid" and "min_score" in body):
        return window
    return _with_query(window, {"function_score": {"query": _matches(body), **_AT_RANDOM}})


def may_work_unshuffled(window: Window, refusal: Rejected) -> bool:
    """A pipeline may read the query by its path, and an index may have no `_seq_no`. Top hits must do then."""
    return refusal.cluster_status in (400, 500) and shuffled(window) is not window


def _ranked_by_words(window: Window, text: Text) -> Window | None:
    """The same matches, with scores that tell the good hits from the weak. None if there is no such difference."""
    if weak_hits.can_be_told(window, text):
        return window
    is_hybrid = dsl.split(window.body.get("query"))[0] == "hybrid"
    if not scoring.is_loose(text) or is_hybrid or shuffled(window) is window or any(one.join for one in text.clauses):
        return None
    ranked = _with_query(window, scoring.by_words_alone(_matches(window.body), text))
    return replace(ranked, text=replace(text, queries=(scoring.by_words_alone(text.queries[0], text),)))


def _with_only(word: str, window: Window, text: Text) -> Window | None:
    """The search for "kidney" in place of that for "the kidney". None if its words cannot be told from its syntax."""
    words = set(text.words.split())

    def rewritten(value: Json) -> Json:
        if isinstance(value, dict):
            return {key: rewritten(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(rewritten, value))
        return word if isinstance(value, str) and set(value.split()) == words else value

    query = rewritten(window.body.get("query"))
    if query == window.body.get("query"):
        return None
    return replace(window, body={**window.body, "query": query}, text=replace(find_text(query), ranks=text.ranks))


def _matches(body: Object) -> Json:
    """One query for the search's matches, which can stand inside another."""
    kind, inner = dsl.split(query := body.get("query", {"match_all": {}}))
    if kind == "hybrid":
        query = hybrid.as_bool(inner)
    # `min_score` speaks of the query's own score.
    return {"function_score": {"query": query, "min_score": body["min_score"]}} if "min_score" in body else query


def _with_query(window: Window, query: Object) -> Window:
    rest = {key: value for key, value in window.body.items() if key not in ("min_score", "rescore", "indices_boost")}
    return replace(window, body={**rest, "query": query})
