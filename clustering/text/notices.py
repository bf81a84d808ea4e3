"""What a chat app writes among people's messages: "<Media omitted>", "Maria joined the channel"."""

import re
from collections import Counter

from clustering.text.languages import in_any

_LONGEST = 120  # characters: a notice is one line, with its time and sender
_FEWEST = 3  # as many as could make it a label
# A mark in the place of a message, which may follow its time and sender. WhatsApp's on an iPhone is invisible.
_PLACEHOLDER = re.compile(r"(?:^|: )(?:<[^\W\d][^<>=/\n]{2,50}>|[(\[][^\W\d_][\w ]{1,30}[)\]]|\u200e[^\n]{3,80})\Z")
_CLAUSE = re.compile(r"\w [a-zа-я]{3}[^:]*: ")  # which no sender is: "Dial failed: <nil>"
_WORDING = re.compile(rf"\b(?:{in_any('notice')})")
# A line of an export. In a log, a level or a module stands in the sender's place: "ERROR", "api".
_SENDER = re.compile(r"\[?\d[\d/.-]{5,9},? \d\d?:[\d:\sAPM]++(?:\] | ?- )(?![a-z]|[A-Z]{2})[^:\n]{2,30}: ")
_VARIABLE = re.compile(r"^.*?(?<!\d): |<?@\S+|\b[A-ZÀ-ÞА-Я]\w++|\d++|\W")  # a sender, a name, a number


def remove(bodies: list[list[str]]) -> list[list[str]]:
    """Each body is a hit's values. In a log nearly every line has a set form, and each form is a topic."""
    short = [value for body in bodies for value in body if len(value) <= _LONGEST]
    found = [value for value in filter(_PLACEHOLDER.search, short) if not _CLAUSE.search(value)]
    marked = set(found) if len(found) >= _FEWEST else set()
    worded = [value for value in short if _WORDING.search(value.lower())]
    is_export = 2 * len(list(filter(_SENDER.match, short))) > len(bodies)
    if not (marked or len(worded) >= _FEWEST or is_export):
        return bodies
    form = {value: _VARIABLE.sub("", value) for value in short}
    counts = Counter(form[value] for value in short)
    repeated = {value for value in short if form[value] and counts[form[value]] >= _FEWEST}
    by_people = sum(any(value not in repeated and form.get(value, True) for value in body) for body in bodies)
    # Once an app is known to write here, its other notices are known by being repeated, in any language.
    by_app = repeated if marked or is_export else repeated & {*worded}  # a log too says "has left"
    notices = marked | by_app if 2 * by_people > len(bodies) else marked
    return [[value for value in body if value not in notices] for body in bodies]
