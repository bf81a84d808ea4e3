"""Reads a sample of documents, and counts how they use each word and each pair of neighbouring words."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Hashes, Ints
from clustering.profile.file import COUNTS, Learnt
from clustering.text import cleaning, languages, lexicon, terms
from clustering.text.lexicon import LINK, PARTICLE
from clustering.text.tokens import SPACE, text_of
from clustering.values import MAX_CHARS, SAMPLE_CHARS, SAMPLE_HITS, Hit

FEWEST_DOCUMENTS = 200  # fewer cannot show how a word spreads
FEWEST_HOLDERS = 3  # a rarer term could give away what one document says

_AT_ONCE = 500  # documents
_MOST_TERMS = 250_000  # keeps a part under 5 MB


class _Stream(NamedTuple):
    """The content words of some documents, in order."""

    document: Ints
    stem: Hashes
    spelling: Ints  # its number
    in_title: Flags
    joined: Flags  # to the word before it, with no stop word or punctuation between them


def learn(
    hits: Sequence[str | Hit], language: str | None, stop_words: Sequence[str], progress: Callable[[int], object]
) -> Learnt:
    sample = nsmallest(SAMPLE_HITS, map(_opening, hits), key=_chance)
    numbers: dict[tuple[str, str], int] = {}
    parts = []
    for first in range(0, max(1, len(sample)), _AT_ONCE):
        part = _read(sample[first : first + _AT_ONCE], language, stop_words, numbers)
        parts.append(part._replace(document=part.document + first))
        progress(len(sample[first : first + _AT_ONCE]))
    return _tally(_Stream(*map(np.concatenate, zip(*parts, strict=True))), list(numbers), len(sample))


def _opening(hit: str | Hit) -> tuple[str, str, str]:
    hit = hit if isinstance(hit, Hit) else Hit("", hit)
    language = hit.language if isinstance(hit.language, str) else ""
    return _joined(hit.title, MAX_CHARS // 2), _joined(hit.snippet, SAMPLE_CHARS), language


def _joined(field: object, most: int) -> str:
    values = [field] if isinstance(field, str) else field[:most] if isinstance(field, Sequence) else ()
    return "\n\n".join(value[:most] for value in values if isinstance(value, str))[:most]


def _chance(document: tuple[str, str, str]) -> tuple[int, tuple[str, str, str]]:
    """An order that looks random, and does not depend on that of the hits."""
    return zlib.crc32("".join(document).encode(errors="replace")), document


def _pieces(title: str, text: str, language: str) -> Iterator[Hit]:
    """A hit is read only up to `MAX_CHARS`, so a document is read as several."""
    while True:
        room = MAX_CHARS - len(title)
        end = room if len(text) <= room else max(text.rfind(". ", 0, room) + 1, text.rfind("\n", 0, room))
        end = end if end > room // 2 else text.rfind(" ", room // 2, room) + 1 or room
        yield Hit(title, text[:end], language or None)
        if not (text := text[end:]):
            return
        title = ""


def _read(
    documents: Iterable[tuple[str, str, str]],
    language: str | None,
    stop_words: Sequence[str],
    numbers: dict[tuple[str, str], int],
) -> _Stream:
    pieces = [(number, piece) for number, document in enumerate(documents) for piece in _pieces(*document)]
    texts = cleaning.read([piece for _, piece in pieces])
    spoken = languages.detect(texts.texts, texts.hints, language)
    corpus = terms.analyse(texts.texts, spoken, lexicon.uncut, "", map(cleaning.clean, stop_words)) if pieces else None
    if corpus is None or not len(corpus.term):
        nothing = np.zeros(0, np.int32)
        return _Stream(nothing, np.zeros(0, np.uint64), nothing, nothing > 0, nothing > 0)
    tokens, lower = corpus.tokens, text_of(corpus.characters.points)
    content, has_particle = corpus.role < LINK, corpus.words.traits.take(corpus.word) & PARTICLE > 0
    joined = (tokens.gap <= SPACE) & np.roll(content, 1) & ~has_particle
    spelling = np.zeros(len(corpus.words.stem), np.int32)
    for word, at in zip(*(one.tolist() for one in np.unique(corpus.word, return_index=True)), strict=True):
        spelled = lower[tokens.start[at] : tokens.end[at]], spoken[tokens.text[at]].code
        spelling[word] = numbers.setdefault(spelled, len(numbers))
    # Equal pieces were read once. Each gets its tokens back.
    bounds = np.searchsorted(tokens.text, np.arange(corpus.size + 1))
    at = np.concatenate([np.arange(bounds[text], bounds[text + 1]) for text in texts.text_of])
    document = np.repeat([number for number, _ in pieces], np.diff(bounds)[texts.text_of]).astype(np.int32)
    document, at = document[content[at]], at[content[at]]
    word = corpus.word[at]
    return _Stream(document, corpus.words.stem[word], spelling[word], tokens.in_title[at] > 0, joined[at])


def _tally(stream: _Stream, spellings: list[tuple[str, str]], documents: int) -> Learnt:
    if len(np.unique(stream.document)) < FEWEST_DOCUMENTS:
        return Learnt(documents=documents, words=[], languages=[], pairs=[], counts={name: [] for name in COUNTS})

    def holders(places: Ints, numbers: Ints, count: int) -> Ints:
        """In how many documents each number stands, given the places in the stream where it does."""
        distinct = np.unique(numbers.astype(np.int64) * documents + stream.document[places])
        return np.bincount(distinct // documents, minlength=count)

    # Each stem is kept under its commonest spelling, if enough documents have that very spelling.
    every = np.arange(len(stream.stem))
    spelled = holders(every, stream.spelling, len(spellings))
    stem_of = np.zeros(len(spellings), np.uint64)
    stem_of[stream.spelling] = stream.stem
    usual: dict[int, int] = {}
    for at in sorted(np.flatnonzero(spelled >= FEWEST_HOLDERS).tolist(), key=lambda at: (-spelled[at], spellings[at])):
        usual.setdefault(int(stem_of[at]), at)
    kept = sorted(list(usual.values())[: _MOST_TERMS // 2], key=spellings.__getitem__)
    place = {int(stem_of[at]): number for number, at in enumerate(kept)}
    word = np.array([place.get(stem, -1) for stem in stem_of.tolist()], np.int64)[stream.spelling]

    seconds = np.flatnonzero(stream.joined & (word >= 0) & (np.roll(word, 1) >= 0))
    codes, pair = np.unique(word[seconds - 1] * len(kept) + word[seconds], return_inverse=True)
    held = holders(seconds, pair, len(codes))
    common = np.sort(np.argsort(-held, kind="stable")[: min(_MOST_TERMS - len(kept), (held >= FEWEST_HOLDERS).sum())])
    is_kept = np.isin(pair, common)
    seconds, singles = seconds[is_kept], np.flatnonzero(word >= 0)

    term = np.concatenate((word[singles], len(kept) + np.searchsorted(common, pair[is_kept])))
    first, last = np.concatenate((singles, seconds - 1)), np.concatenate((singles, seconds))
    size, in_title = len(kept) + len(common), stream.in_title[first]
    signs = {
        "led": stream.joined[first],
        "followed": np.roll(stream.joined, -1)[last],
    }
    counts = {name: np.bincount(term[sign], minlength=size) for name, sign in signs.items()}
    counts["holders"], counts["times"] = holders(first, term, size), np.bincount(term, minlength=size)
    counts["titled"] = holders(first[in_title], term[in_title], size)
    return Learnt(
        documents=documents,
        words=[spellings[at][0] for at in kept],
        languages=[spellings[at][1] for at in kept],
        pairs=np.stack(np.divmod(codes[common], max(1, len(kept))), axis=1).ravel().tolist(),
        counts={name: row.tolist() for name, row in counts.items()},
    )
