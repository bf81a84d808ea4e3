"""Which text fields hold prose, and which only look like it in the mapping: a status, an author, a URL."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from sidecar.topics.fields import is_title

_CODES, _NAMES = "addresses or codes", "people's names"
NEVER_SUBJECTS = (_CODES, _NAMES)  # a field of a few values may hold tags, which are

_PERSON = re.compile(r"author|assignee|reporter|creator|owner|sender|user|agent|customer|editor|[_.]by\b", re.I)
_CODE = re.compile(r"[!-~]*[/\\@_\d][!-~]*")
# A Chinese, Japanese or Thai word has no spaces around it, and about two letters.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\s\u0e00-\u0e7f\u3040-\u9fff]+")
_WORDS_OF_PROSE = 4
_FEWEST_VALUES = 10


@dataclass(frozen=True)
class Kinds:
    prose: list[str]
    odd: dict[str, str]  # what each of the others holds


def sort_out(values: Mapping[str, Sequence[str]]) -> Kinds:
    """From each field's text in a sample of the documents."""
    filled = {name: [text for text in texts if text] for name, texts in values.items() if any(texts)}
    odd = {name: kind for name, texts in filled.items() if (kind := _odd_kind(name, texts))}
    return Kinds([name for name in filled if name not in odd], odd)


def _odd_kind(name: str, texts: Sequence[str]) -> str | None:
    values = [value for text in texts for value in text.splitlines()] or [""]
    is_short = fmean(len(_WORD.findall(text)) for text in texts) < _WORDS_OF_PROSE
    if sum(bool(_CODE.fullmatch(value)) for value in values) > 0.8 * len(values):
        return _CODES
    are_names = fmean(len(_WORD.findall(value)) for value in values) < _WORDS_OF_PROSE or all(map(str.istitle, values))
    if are_names and _PERSON.search(name):
        return _NAMES
    # Titles and texts repeat too, but less than a status does.
    share = 0.5 if is_short and ("." in name or not is_title(name)) else 0.06
    if len(texts) >= _FEWEST_VALUES and len(set(texts)) <= max(1, share * len(texts)):
        return "the same few values"
    return None
