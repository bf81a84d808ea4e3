"""Code, paths, addresses and ids, known by their shape."""

import numpy as np
import re2

from clustering.compiled import Flags
from clustering.text.tokens import MARK, UPPER, Characters, Tokens

# A call, unlike "kettle(s)"; a scope; a brace; or an assignment, unlike "ratio = 1.2".
_SYNTAX = (
    r"""(?:\S*(?:\w\.[A-Za-z]\S*\w\(|\w\([)'"]|\w::[A-Za-z]|[{}]|\w=[^=\s])\S*|(?:\b[a-z]{1,5} )?\S+ = [^\d.\s])"""
)
_SHAPES = (
    rf"{_SYNTAX}(?: *(?:\S+ +){{0,2}}{_SYNTAX})*",  # a word or two between pieces of syntax are code too
    r"\S*(?:\B\$[A-Za-z]|\\\w|\B@\w|@[\w-]+\.\w|\B--[a-z])\S*",  # $HOME, C:\Users, @jo, jo@example.com, --force
    r"\S*(?:\d:\d|\w\.[A-Za-z]\w*:\d|\d{4}-\d\d-\d\d)\S*",  # 9:30, Main.java:12, 2021-03-05
    # Slashes alone are prose: "input/output", "Linux/Unix/BSD", "ASP.NET/C#".
    r"(?:\s|\S*[^\w\s)+#])/\w\S*|\S*/\S*_\S*|(?:[^\s/]*/){4}\S*|\b\d+(?:/\d+)+\b",
    r"\S*/\S*/\S*\w\.[A-Za-z]\S*|\S*\w\.[A-Za-z]\S*/\S*/\S*|\b[a-z]\S*(?:\.[A-Za-z]\S*/|/\S*\w\.[A-Za-z])\S*",
    r"\b[\dxX-]*[xX]{2}[\dxX-]*\b|[\w-]*\d{7}[\w-]*|\b[a-z]+0\d+\b",  # XXXX, INC0012345, mw01
    r"\b(?:0x)?[\da-fA-F]{7,}(?:-[\da-fA-F]+)*\b|\bh\d\.",  # a hash, and Jira's "h3."
)
_DELETE = 127  # the first character after those that ASCII prints
_OPTIONS = re2.Options()
_OPTIONS.longest_match = True
_CODE = re2.compile("|".join(_SHAPES).encode(), _OPTIONS)


def find(characters: Characters, tokens: Tokens) -> Flags:
    """Whether each token is such a thing, or part of one."""
    points, kinds = characters
    # One byte for each character, so that the positions stay. Any other letter is a "z".
    plain = np.minimum(points, _DELETE).astype(np.uint8)
    others = np.flatnonzero((plain < ord(" ")) | (plain == _DELETE))
    plain[others] = np.where(kinds[others] <= MARK, ord("z"), ord("\n"))
    plain -= (kinds == UPPER) * np.uint8(ord("a") - ord("A"))
    inside = np.zeros(len(points), bool)
    for found in _CODE.finditer(plain.tobytes()):
        inside[slice(*found.span())] = not found[0].isalpha() or found[0][:1] in b"xX"  # "defaced" is no hash
    return inside.take(tokens.end - 1)
