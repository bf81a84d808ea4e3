"""The words of East and Southeast Asian languages, which no space parts from their neighbours or particles."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from clustering.budget import Budget
from clustering.compiled import Ints
from clustering.text import morphemes
from clustering.text.languages import Language
from clustering.text.lexicon import LINK, NUMBER, STOP, VAGUE, WORD
from clustering.text.morphemes import GENITIVE, INFLECTOR, MODIFIER, NOUN, NUMERAL, POINTER, PREFIX, SUFFIX, Morpheme

_HAN = "々-〇\u3400-\u9fff\uf900-\ufaff"
_KANA = "ぁ-ゖゝゞァ-ヺー-ヾｦ-ﾟ"
_HANGUL = "가-힣"
_SOUTHEAST = "\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e\u0e81-\u0ec4\u0ec8-\u0ecd\u1000-\u103f\u1780-\u17d3"
_LETTER = re.compile(f"[{_HAN}{_KANA}{_HANGUL}{_SOUTHEAST}]")
_KANA_LETTER = re.compile(f"[{_KANA}]")
# What a segmenter is shown at once. It needs the Latin words and the stops for context, but fails on some other
# characters, such as NUL, and on very long texts.
_STRETCH = re.compile(f"[ -~、。，{_HAN}{_KANA}]{{1,1000}}")
_KOREAN_STRETCH = re.compile(f"[ -~{_HANGUL}]{{1,1000}}")
_SOUTHEAST_STRETCH = re.compile(f"[{_SOUTHEAST}]{{1,1000}}")
_LONG_LIST, _STRAYS = 200, 0.01  # texts, and a share of them
_ROLES = {NOUN: WORD, MODIFIER: VAGUE, NUMERAL: NUMBER, GENITIVE: LINK}


class Segmented(NamedTuple):
    """For each character at which a word starts, that word's length and role. Both are 0 elsewhere."""

    length: Ints
    role: Ints


def needed(text: str) -> bool:
    return not text.isascii() and bool(_LETTER.search(text))


def find(texts: list[str], languages: list[Language], budget: Budget | None) -> Segmented:
    """The words of the texts, as if those were joined. Past the deadline, texts get no words.

    Nor do a few strays in a long list. They could name no topic, and a dictionary takes half a second to load.
    """
    needs = list(map(needed, texts))
    are_strays = len(texts) >= _LONG_LIST and sum(needs) < _STRAYS * len(texts)
    found: list[list[int]] = []
    offset = 0
    for text, language, is_needed in zip(texts, languages, needs, strict=True):
        if is_needed and not are_strays and not (found and budget and budget.expired()):
            japanese = language.code == "ja" or (language.code != "zh" and _KANA_LETTER.search(text))
            segmenter = morphemes.japanese if japanese else morphemes.chinese
            others = (_KOREAN_STRETCH, morphemes.korean), (_SOUTHEAST_STRETCH, morphemes.southeast_asian)
            for stretches, segment in ((_STRETCH, segmenter), *others):
                for stretch in stretches.finditer(text):
                    if needed(stretch[0]):
                        found += _words(stretch[0], segment, offset + stretch.start())
        offset += len(text)
    words = np.zeros((2, offset), np.int16)
    if found:
        columns = np.array(found).T
        words[:, columns[0]] = columns[1:]
    return Segmented(*words)


def _words(text: str, segment: Callable[[str], Iterator[Morpheme]], offset: int) -> list[list[int]]:
    """Start, length and role. A dictionary's units are often less than a word, so their affixes are put back."""
    words: list[list[int]] = []
    joins_pieces = segment in (morphemes.japanese, morphemes.korean)  # elsewhere, one character is often a whole word
    previous, previous_end = -1, -1
    for start, end, kind in segment(text):
        if text[start] <= "~" or text[start] in "、。，":  # the tokeniser knows better what to do with C++ or XR-200
            continue
        if start != previous_end:
            previous = -1
        piece = joins_pieces and previous == kind == NOUN and 1 in (end - start, words[-1][1])
        if piece or (previous, kind) in ((PREFIX, NOUN), (NOUN, SUFFIX), (MODIFIER, SUFFIX)):
            words[-1][1:] = words[-1][1] + end - start, VAGUE if previous == MODIFIER else WORD
            kind = MODIFIER if previous == MODIFIER else NOUN
        else:
            if kind == INFLECTOR and previous in (NOUN, MODIFIER):
                words[-1][2] = VAGUE if previous == NOUN else STOP
            role = VAGUE if (previous, kind) == (POINTER, NOUN) else _ROLES.get(kind, STOP)
            words.append([offset + start, end - start, role])
        previous, previous_end = kind, end
    return words
