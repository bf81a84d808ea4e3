"""Eighteen sentences about kettles, each behind one of two openings that have nothing to do with it."""

import time

from sidecar.config.settings import Settings
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.request import Search
from sidecar.search.topic_params import TopicParams
from sidecar.search.window import window_of
from sidecar.topics.snippets.fetch import Fetcher

SENTENCES = {
    f"{subject}{number}": pattern.format(word)
    for subject, pattern, words in [
        ("descale", "Descale the kettle with {} to remove limescale.", "vinegar acid tablets soda lemon powder"),
        ("camp", "A camping stove boils the kettle beside the {}.", "tent lake trail van river cabin"),
        ("warranty", "The warranty covers a kettle whose {} has failed.", "lid switch cord base handle spout"),
    ]
    for number, word in enumerate(words.split())
}
OPENINGS = (
    "The orchestra rehearsed the symphony all through a rainy afternoon. Violins and cellos tuned while the conductor "
    "marked the score. The concert hall filled slowly, and the choir waited in the wings for the second movement. "
    "Critics later praised the brass section and the young soloist from Vienna. ",
    "The football season ended with a penalty in the last minute of the final. Supporters sang in the stadium long "
    "after the referee had gone. The goalkeeper lifted the trophy, and the coach thanked the league and the town. "
    "Next year the club will play its matches on a new pitch by the station. ",
)


def documents(shape=lambda opening, sentence: {"body": opening + sentence}):
    return {key: shape(OPENINGS[number % 2], one) for number, (key, one) in enumerate(SENTENCES.items())}


class Worker:
    """Fetches windows as one worker of a sidecar does, so that a test can see their text."""

    def __init__(self, server, **settings):
        self._settings = Settings(upstream=server.url, **settings)
        self._fetcher = Fetcher(Upstream(self._settings))

    def fetch(self, index, body, headers=(), **params):
        search = Search(tuple(index.split(",")), params, body)
        window = window_of(search, TopicParams(), ())
        call = Call("POST", "/", tuple(headers))
        return self._fetcher.fetch(call, window, search.indices, self._settings, time.monotonic() + 60)


def snippets(fetched):
    return {hit.id: " ".join(text.snippet) for hit, text in zip(fetched.ids, fetched.texts, strict=True)}
