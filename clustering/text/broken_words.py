"""Mending the words that the end of a line cut in two, on the evidence of the list's other words."""

import string
from itertools import islice

import regex

from clustering.text.tokens import END_OF_TITLE, END_OF_VALUE

# Not "pre- and postoperative" or "Wasser- und Kaffeekocher".
_CONJUNCTION = r"(?:and|or|to|und|oder|bzw|en|of|och|og|et|ou)\b"
_CUT = regex.compile(rf"-(?<=(?P<head>\p{{L}}{{1,40}})-)[ \n](?!{_CONJUNCTION})(?P<tail>[a-zß-öø-žа-яё]++)")
_SEPARATORS = f"{string.punctuation}{string.whitespace}{END_OF_VALUE}{END_OF_TITLE}".encode()
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_LONGEST_ENDING = 4  # letters, as in "-tion"; a longer tail that no text has may well be a word
_FEW = 16  # words, for which a search each is quicker than splitting all the texts
_MOST_CUTS = 25  # in a text, which has no more lines than that


def mend(texts: list[str]) -> list[str]:
    suspects = (at for at, text in enumerate(texts) if "- " in text or "-\n" in text)
    cuts = {at: found for at in suspects if (found := list(islice(_CUT.finditer(texts[at]), _MOST_CUTS)))}
    if not cuts:
        return texts
    halves = [(cut["head"].lower(), cut["tail"]) for found in cuts.values() for cut in found]
    wanted = {word.encode() for head, tail in halves for word in (tail, head + tail)}
    # As bytes, since translating a string is ten times as slow once one character of it is not ASCII.
    uncut = ((_CUT.sub(" ", text) if at in cuts else text).lower() for at, text in enumerate(texts))
    spaced = f" {' '.join(uncut)} ".encode(errors="replace").translate(_TO_SPACES)
    words = wanted.intersection(spaced.split() if len(wanted) > _FEW else (w for w in wanted if b" %b " % w in spaced))

    def mended(cut: regex.Match[str]) -> str:
        head, tail = cut["head"].lower(), cut["tail"]
        at_line_end = "\n" in cut[0]
        is_ending = tail.encode() not in words and (at_line_end or len(tail) <= _LONGEST_ENDING)
        if is_ending or (head + tail).encode() in words:
            return tail
        return f"-{tail}" if at_line_end else cut[0]  # well-known

    return [_CUT.sub(mended, text, _MOST_CUTS) if at in cuts else text for at, text in enumerate(texts)]
