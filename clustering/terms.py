"""Tokens to terms: stems, stop words and the query's words, with a vector for each word."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np

from clustering.compiled import Floats, Ints
from clustering.embeddings import Model, embed
from clustering.languages import Language, english, fold
from clustering.tokens import Tokens, is_hiragana, is_unspaced, tokenise

# What a token is good for. NUMBER covers lone letters too: both can finish a name (Mac OS X, Windows 7), not make one.
WORD, CHARACTER, NUMBER, QUERY, STOP = range(5)

LONGEST_WORD = 40
CACHED_WORDS = 50_000  # about 20 MB


@dataclass(frozen=True, slots=True)
class Corpus:
    """A list's distinct texts, analysed. The arrays have an entry for each token unless they say otherwise."""

    size: int  # texts
    source: str
    tokens: Tokens
    term: Ints  # tokens with the same stem share a number
    role: Ints
    stems: list[str]  # for each spelling
    vectors: Floats  # for each spelling
    languages: list[Language]  # for each text


def analyse(
    texts: Sequence[str], languages: list[Language], query: str, model: Model, stop_words: Iterable[str] = ()
) -> Corpus:
    present = list(dict.fromkeys(languages))
    numbers = np.array([present.index(language) for language in languages], np.int32)
    source = "".join(texts)
    tokens = tokenise(source, [len(text) for text in texts], numbers)
    first = tokens.first
    spans = zip(tokens.start[first].tolist(), tokens.end[first].tolist(), tokens.text[first].tolist(), strict=True)
    words = [_word(source[start:end], languages[text], model) for start, end, text in spans]
    stems, roles, pieces = zip(*words, strict=True) if words else ((), (), ())
    numbering: dict[str, int] = {}
    term = np.array([numbering.setdefault(stem, len(numbering)) for stem in stems], np.int32)
    role = np.array(roles, np.int8)
    for text, special in ((query, QUERY), (" ".join(stop_words), STOP)):
        for stem in stems_of(text, present, model):
            if stem in numbering:
                role[(term == numbering[stem]) & (role != STOP)] = special
    bounds = np.fromiter(accumulate(map(len, pieces), initial=0), np.int32, len(pieces) + 1) // 4
    vectors = embed(model.table, model.scales, np.frombuffer(b"".join(pieces), np.int32), bounds)
    return Corpus(
        len(texts), source, tokens, term[tokens.spelling], role[tokens.spelling], list(stems), vectors, languages
    )


def split(text: str) -> list[str]:
    tokens = tokenise(text, [len(text)], np.zeros(1, np.int32))
    return [text[start:end] for start, end in zip(tokens.start.tolist(), tokens.end.tolist(), strict=True)]


def stems_of(text: str, languages: Iterable[Language], model: Model) -> set[str]:
    """The stems that the words of `text` have in any of the languages."""
    words = split(text) if text else []
    return {_word(word, language, model)[0] for language in languages for word in words}


def content_stems(text: str, language: Language, model: Model) -> set[str]:
    return {stem for stem, role, _ in (_word(word, language, model) for word in split(text)) if role != STOP}


@lru_cache(maxsize=CACHED_WORDS)
def _word(spelling: str, language: Language, model: Model) -> tuple[str, int, bytes]:
    """A word's stem, role and pieces in the model."""
    if len(spelling) > LONGEST_WORD:
        return "", STOP, b""
    lower = language.lower(spelling)
    if lower != spelling and language.lower(lower) == lower:
        stem, role, pieces = _word(lower, language, model)
        return stem, NUMBER if len(spelling) == 1 and spelling not in "AI" and role == STOP else role, pieces
    if lower in language.stop_words or is_hiragana(lower[0]) or (len(lower) > 2 and lower in english().stop_words):
        return fold(lower), STOP, b""
    if is_unspaced(lower[0]):
        role = CHARACTER
    elif not any(map(str.isalpha, lower)) or (len(lower) == 1 and lower < "\u0900"):
        role = NUMBER
    else:
        role = WORD
    stem = language.stem(lower) if role == WORD and lower.isalpha() else lower
    return fold(stem), role, array("i", model.pieces(lower)).tobytes()
