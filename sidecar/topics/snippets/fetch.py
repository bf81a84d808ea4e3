"""Fetches a window as the caller: chooses the fields, and has their passages read."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from cachetools import LRUCache

from sidecar.config.settings import Settings
from sidecar.monitoring import metrics
from sidecar.outcome import TopicsError
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.text import Text
from sidecar.search.window import Window
from sidecar.topics import fields, weak_hits
from sidecar.topics.calls.forms import Forms
from sidecar.topics.calls.lookups import Lookups
from sidecar.topics.calls.window_query import WindowQuery
from sidecar.topics.hits import Fetched
from sidecar.topics.snippets.passages import PASSAGE_CHARS, as_hit, is_whole
from sidecar.topics.snippets.reader import SnippetReader
from sidecar.topics.snippets.source_text import Sizes, SourceReader

_ALL_ARE_HIDDEN = "`_source` hides every text field: name those to read in the query, `topics.fields` or `fields`"


class Fetcher:
    def __init__(self, upstream: Upstream) -> None:
        self.lookups = Lookups(upstream)
        self._upstream = upstream
        self._forms = Forms()
        self._sizes = Sizes()
        self._needed_all_fields: LRUCache[int, bool] = LRUCache(1024)  # saves the next window one search
        self._lock = threading.Lock()

    def query(
        self, call: Call, window: Window, indices: Sequence[str], settings: Settings, deadline: float
    ) -> WindowQuery:
        if window.side_effect:
            raise TopicsError("skipped", window.side_effect)
        return WindowQuery(self._upstream, self._forms, call, window, indices, settings, deadline)

    def text_of(self, call: Call, window: Window, indices: Sequence[str], deadline: float) -> Text:
        """What is searched for, by the indices' mappings."""
        return window.text.given(partial(fields.holds_text, self.lookups.types(call, window, indices, deadline)))

    def fetch(
        self,
        call: Call,
        window: Window,
        indices: Sequence[str],
        settings: Settings,
        deadline: float,
        opening: int = PASSAGE_CHARS,
    ) -> Fetched:
        """`opening` is how many characters to take from the start of a text that has no match."""
        query = self.query(call, window, indices, settings, deadline)
        types = self.lookups.types(call, window, indices, deadline)
        text = window.text.given(partial(fields.holds_text, types))
        queried = fields.named_for_keys(text, types) if window.is_of_all_matches else text.fields
        choice = fields.FieldChoice(types, settings.fields, queried, window.source_filter)
        names = choice.names()
        if not names and fields.choose(types, settings.fields, queried):
            raise TopicsError("skipped", _ALL_ARE_HIDDEN)
        source = SourceReader(query, self._sizes, indices, text.clauses, choice, forced=settings.snippets == "source")
        reader = SnippetReader(query, source, text, types, settings, opening, choice)

        all_fields = replace(choice, queried=["*"]).names
        key = hash((tuple(indices), tuple(names)))
        with self._lock:
            needed_all = self._needed_all_fields.get(key, False)
        snippets = reader.read(names, all_fields() if needed_all else ())
        # A field that is only the target of `copy_to` has no text of its own. Its text is in the others.
        needs_all = snippets.lacks_a_field and snippets.has_many_unmatched and all_fields() not in (names, [])
        if needs_all:
            snippets = replace(reader.read(all_fields()), lacks_a_field=True)
        if snippets.passages:
            with self._lock:
                self._needed_all_fields[key] = needs_all
        snippets = reader.highlight_the_missed(snippets)
        metrics.SNIPPETS.labels("both" if snippets.way == "source" and snippets.why else snippets.way).inc()
        scores = [query.scores.get(hit) for hit in snippets.passages]
        least = weak_hits.least_good_score(scores) if weak_hits.can_be_told(window, text) else None
        are_logged = bool(fields.messages_of_a_log(snippets.names, types))
        return Fetched(
            list(snippets.passages),
            weak_hits.marked([as_hit(one, are_logged) for one in snippets.passages.values()], scores, least),
            snippets.gap or reader.why_unread(snippets, names) or _why_few(window, len(snippets.passages), settings),
            words=text.words if window.options.query is None else window.options.query,
            fields=snippets.names,
            way=snippets.way,
            why=snippets.why,
            read_whole=frozenset(hit for hit, one in snippets.passages.items() if is_whole(one)),
            is_every_match=query.found_every_match,
            shards=query.shards,
            least_good_score=least,
        )


def _why_few(window: Window, hits: int, settings: Settings) -> str | None:
    """Why the window is smaller than the settings ask, if the search's own retriever is the cause."""
    if hits == window.max_size and hits < settings.window:
        return f"the search ranks only its top {hits} hits: raise its `rank_window_size`, or a rescorer's `window_size`"
    return None
