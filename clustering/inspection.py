"""What the library makes of some hits, for a tool that explains poor topics."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pycld2

from clustering.text import boilerplate, cleaning, languages, lexicon, segments, terms
from clustering.text.languages import Language
from clustering.values import Hit

_TO_DETECT = 9  # hits
_SURE = 60  # percent of the text
_UNSPACED = 20  # characters from one space to the next, on average


class Spoken(NamedTuple):
    language: Language
    is_split: bool  # its words can be told apart, by spaces or by a segmenter


def main_language(hits: Sequence[Hit]) -> Spoken | None:
    """None if there is no clear one. Unlike clustering, it also names a language that has no word list."""
    text = " ".join(one[:300] for one in cleaning.read(hits[:: 1 + len(hits) // 100]).texts)
    text = "".join(one if one.isprintable() else " " for one in text)
    is_reliable, _, [(_, code, percent, _), *_] = pycld2.detect(text, isPlainText=True)
    if not (is_reliable and percent >= _SURE and (language := languages.named(code))):
        return None
    return Spoken(language, segments.needed(text) or len(text) < _UNSPACED * len(text.split()))


def commonest_language(hits: Sequence[str | Hit], setting: str | None) -> Language:
    """That of most of the first few hits."""
    texts = [" ".join(chain.from_iterable(cleaning.fields(hit))) for hit in hits[:_TO_DETECT]] or [""]
    return Counter(languages.detect(texts, [None] * len(texts), setting)).most_common(1)[0][0]


def content_words(query: str, hits: Sequence[Hit], language: str | None = None) -> list[str]:
    """The words of a query, as spaces part them, less the stop words of the hits' language."""
    spoken = commonest_language(hits, language)
    words = [word for word in query.split() if word.lower() not in spoken.stop_words]
    return query.split() if any(map(segments.needed, words)) and len(words) == 1 else words


def stock_text(hits: Sequence[Hit], language: str | None = None) -> list[list[str]]:
    """For each hit, the passages that it shares with others for their origin and not their subject: footers, menus."""
    texts = cleaning.read(hits)
    passages: list[list[str]] = [[] for _ in texts.texts]
    corpus = terms.analyse(texts.texts, languages.detect(texts.texts, texts.hints, language), lexicon.uncut)
    if len(corpus.term):
        tokens, stock = corpus.tokens, np.flatnonzero(boilerplate.find(corpus, texts.copies).boilerplate)
        for run in np.split(stock, np.flatnonzero((np.diff(stock) > 1) | (np.diff(tokens.text[stock]) > 0)) + 1):
            if len(run):
                passages[tokens.text[run[0]]].append(corpus.source[tokens.start[run[0]] : tokens.end[run[-1]]])
    return [passages[text] for text in texts.text_of]
