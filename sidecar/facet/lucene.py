"""Lucene's regular expressions, as `include` and `exclude` take them, run by RE2 so that none can be slow."""

import re
from collections.abc import Callable

import re2

_TOKEN = re.compile(r'\\.|"[^"]*"|\[\^?(?:\\.|[^\\])(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|.', re.DOTALL)
_SPECIAL = {".": ".", "@": "(?:.*)", "#": r"[^\x00-\x{10FFFF}]"}
_MAX_LENGTH = 1000  # the cluster's index.max_regex_length

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False  # or it prints the pattern, which is what a user typed
_OPTIONS.dot_nl = True
_OPTIONS.max_mem = 1 << 20


def matcher(pattern: str) -> Callable[[str], bool]:
    """A test of whole texts. Raises ValueError for a malformed pattern, and for the operators & ~ <>."""
    if len(pattern) > _MAX_LENGTH:
        raise ValueError(f"it is longer than {_MAX_LENGTH} characters")
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern):
        atoms = groups[-1]
        if token in ("&", "~", "<"):
            raise ValueError(f"the operator {token} is not supported; escape it to match it")
        if token in ("[", '"', "\\") or (token == ")" and len(groups) == 1):
            raise ValueError(f"{token} has no partner")
        if token == "(":
            groups.append([])
        elif token == ")":
            groups.pop()
            groups[-1].append(f"(?:{''.join(atoms)})")
        elif token[0] in "?*+{" and atoms and atoms[-1] != "|":
            atoms[-1] = f"(?:{atoms[-1]}){token}"  # in Lucene `a+?` is `(a+)?`, not a lazy `a+`
        else:
            atoms.append(_atom(token))
    if len(groups) > 1:
        raise ValueError("( has no partner")
    try:
        compiled = re2.compile("".join(groups[0]).encode(errors="replace"), _OPTIONS)
    except re2.error:
        raise ValueError("it is malformed or too large") from None
    return lambda text: compiled.fullmatch(text.encode(errors="replace")) is not None


def _atom(token: str) -> str:
    if token == "|" or token.lower() in (r"\d", r"\s", r"\w"):
        return token
    if token[0] == "[":
        return token[0] + re.sub(r"\\[^dswDSW]|(?<!\\)\[", lambda found: _literal(found[0][-1]), token[1:])
    text = token[1:-1] if token[0] == '"' else token.removeprefix("\\")
    return _SPECIAL.get(token) or f"(?:{_literal(text)})"


def _literal(text: str) -> str:
    return "".join(f"\\x{{{ord(letter):x}}}" for letter in text)
