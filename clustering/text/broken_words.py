"""Mending the words that the end of a line cut in two, on the evidence of the list's other words."""

import re
import string
from itertools import islice

from clustering.text.tokens import END_OF_TITLE, END_OF_VALUE

# Not "pre- and postoperative" or "Wasser- und Kaffeekocher".
_CUT = re.compile(r"-(?<=[^\W\d_]-)[ \n](?!(?:and|or|to|und|oder|bzw|en|of|och|og|et|ou)\b)([a-zß-öø-žа-яё]++)")
_HEAD = re.compile(r"[^\W\d_]*+")
_SEPARATORS = f"{string.punctuation}{string.whitespace}{END_OF_VALUE}{END_OF_TITLE}".encode()
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_LONGEST_HEAD = 40  # letters, more than nearly any word has
_LONGEST_ENDING = 4  # letters, as in "-tion"; a longer tail that no text has may well be a word
_FEW = 16  # words, for which a search each is quicker than splitting all the texts
_MOST_CUTS = 25  # in a text, which has no more lines than that


def mend(texts: list[str]) -> list[str]:
    cuts = {at: list(islice(_CUT.finditer(text), _MOST_CUTS)) for at, text in enumerate(texts) if _CUT.search(text)}
    if not cuts:
        return texts
    halves = [_halves(cut) for found in cuts.values() for cut in found]
    wanted = {word.encode() for head, tail in halves for word in (tail, head + tail)}
    # As bytes, since translating a string is ten times as slow once one character of it is not ASCII.
    uncut = ((_CUT.sub(" ", text) if at in cuts else text).lower() for at, text in enumerate(texts))
    spaced = f" {' '.join(uncut)} ".encode(errors="replace").translate(_TO_SPACES)
    words = wanted.intersection(spaced.split() if len(wanted) > _FEW else (w for w in wanted if b" %b " % w in spaced))

    def mended(cut: re.Match[str]) -> str:
        head, tail = _halves(cut)
        at_line_end = "\n" in cut[0]
        is_ending = tail.encode() not in words and (at_line_end or len(tail) <= _LONGEST_ENDING)
        if is_ending or (head + tail).encode() in words:
            return tail
        return f"-{tail}" if at_line_end else cut[0]  # well-known

    return [_CUT.sub(mended, text, _MOST_CUTS) if at in cuts else text for at, text in enumerate(texts)]


def _halves(cut: re.Match[str]) -> tuple[str, str]:
    backwards = cut.string[max(0, cut.start() - _LONGEST_HEAD) : cut.start()][::-1]
    return _HEAD.findall(backwards)[0][::-1].lower(), cut[1]
