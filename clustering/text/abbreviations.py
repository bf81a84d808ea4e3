"""Keys that end in their own abbreviation, such as "Food Standards Agency (FSA)".

A saved link's meaning rests on this, so it depends on nothing but the key, and must stay stable.
"""

import re

_WITH_BRACKETS = re.compile(r"(?P<words>[^()]*[^()\s]) \((?P<short>\w[\w&.-]{1,11})\)")


def phrases_of(key: str) -> tuple[str, ...]:
    """The phrases that a key selects: its words and their abbreviation, or else only the key itself."""
    found = _WITH_BRACKETS.fullmatch(key)
    if found and abbreviates(found["short"], found["words"]):
        return found["words"], found["short"]
    return (key,)


def abbreviates(short: str, words: str) -> bool:
    """Whether `short` has two capitals, starts as the words do, and takes its other letters from them in order.

    That is the test of Schwartz and Hearst (2003). It accepts "DNA" for "deoxyribonucleic acid", and "GANs".
    """
    letters = [letter for letter in short.removesuffix("s").casefold() if letter.isalnum()]
    spelled = words.casefold()
    if sum(map(str.isupper, short)) < 2 or len(letters) >= len(spelled) or letters[0] != spelled[0]:
        return False
    remaining = iter(spelled)
    return all(letter in remaining for letter in letters)
