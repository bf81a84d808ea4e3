"""Mending the words that the end of a line cut in two, on the evidence of the list's other words."""

import re
import string
from collections import Counter
from itertools import pairwise

from clustering.text.tokens import END_OF_TITLE, END_OF_VALUE

# Not "pre- and postoperative" or "Wasser- und Kaffeekocher".
_CUT = re.compile(r"-(?<=[^\W\d_]-)[ \n](?!(?:and|or|to|und|oder|bzw|en|of|och|og|et|ou)\b)([a-zß-öø-žа-яё]++)")
_HEAD = re.compile(r"[^\W\d_]*+")
_HANGUL = re.compile("[가-힣]")
_KOREAN_PHRASE = re.compile("[가-힣]++(?: [가-힣]++)++")
_KOREAN_WORD = re.compile("[가-힣]++")
_SEPARATORS = f"{string.punctuation}{END_OF_VALUE}{END_OF_TITLE}".encode()
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_LONGEST_HEAD = 40
_LONGEST_ENDING = 4
_MOST_CUTS = 25  # in a text, which has no more lines than that
_MOST_KOREAN = 200_000  # characters, shared among the texts; a segmenter is given no more


def mend(texts: list[str]) -> list[str]:
    everything = "\n".join(texts)
    if _CUT.search(everything):
        texts = _mend_hyphens(texts, everything)
    if any(not text.isascii() and _HANGUL.search(text) for text in texts):
        texts = _mend_korean(texts)
    return texts


def _mend_hyphens(texts: list[str], everything: str) -> list[str]:
    # As bytes, since translating a string is ten times as slow once one character of it is not ASCII.
    words = set(_CUT.sub(" ", everything).lower().encode(errors="replace").translate(_TO_SPACES).split())

    def mended(cut: re.Match[str]) -> str:
        backwards = cut.string[max(0, cut.start() - _LONGEST_HEAD) : cut.start()][::-1]
        head, tail = _HEAD.findall(backwards)[0][::-1].lower(), cut[1]
        at_line_end = "\n" in cut[0]
        is_ending = tail.encode() not in words and (at_line_end or len(tail) <= _LONGEST_ENDING)
        if is_ending or (head + tail).encode() in words:
            return tail
        return f"-{tail}" if at_line_end else cut[0]  # well-known

    return [_CUT.sub(mended, text, _MOST_CUTS) for text in texts]


def _mend_korean(texts: list[str]) -> list[str]:
    """Korean breaks a line anywhere and without a hyphen. Two pieces are one word if the list mostly has them so."""
    share = _MOST_KOREAN // len(texts)
    everything = "\n".join(text[:share] for text in texts)
    words = Counter(_KOREAN_WORD.findall(everything))
    pairs = Counter(pair for phrase in _KOREAN_PHRASE.findall(everything) for pair in pairwise(phrase.split()))
    cut = {pair for pair, count in pairs.items() if words["".join(pair)] >= count}

    def mended(phrase: re.Match[str]) -> str:
        pieces = phrase[0].split()
        return pieces[0] + "".join(pair[1] if pair in cut else f" {pair[1]}" for pair in pairwise(pieces))

    return [_KOREAN_PHRASE.sub(mended, text[:share]) + text[share:] for text in texts]
