"""What the words of a log line say. Programs nearly always log in English; in other languages no word ranks higher."""

import re
from collections.abc import Iterable, Sequence

CAUSE, FAILURE = 2, 1  # "disk full" says more than "write failed"

_CAUSE = re.compile(
    r"\b(?:no|not|never|out of|too \w+|timed? out|denied|refused|rejected|declined|forbidden|invalid|illegal|bad"
    r"|missing|expired|revoked|exceeded|exhausted|insufficient|full|broken|lost|reset|locked|deadlock|corrupt\w*"
    r"|overflow|mismatch|malformed|duplicate|down|un(?:available|reachable|authori[sz]ed|known|supported|healthy))\b"
)
_FAILURE = re.compile(
    r"\b(?:fail\w*|\w*errors?|err_\w+|\w*exceptions?|cannot|\w+n't|unable|unexpected\w*|fatal|panic|\w*fault"
    r"|abort\w*|abnormal\w*|crash\w*|killed|interrupted|slow|timeout|[45]\d\d)\b(?<!default)"
)
_OF_A_PROGRAM = re.compile(r"\b(?:fail(?:ed|ure)|errors?|exceptions?|time(?:d )?out|refused|denied)\b", re.IGNORECASE)
NEGATIONS = ("no", "not", "never", "cannot")
_CLAUSE_STARTS = {"while", "when", "because", "after", "before", "since", "but", "if", "until", "due", "during"}
_LINKS = {
    *_CLAUSE_STARTS,
    *("a", "an", "the", "this", "that", "its", "which", "and", "or", "than"),
    *("of", "to", "for", "from", "in", "into", "on", "at", "by", "with", "as", "via"),
    *("is", "are", "was", "were", "be", "been", "has", "have", "had", "will"),
}
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Mm]y|me|[Oo]ur|[Yy]our?|[Pp]lease)\b(?!/)|(?<!\S)[@#][^\W\d]")
_LEVEL = re.compile(
    r"\b(?:TRACE|DEBUG|INFO|NOTICE|LOG|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL|DBG|INF|WRN|ERR)\b"
    r"(?! (?:IN|ON|AT|WHILE) )"  # "ERROR IN SETUP" is a message
    r"|(?<=\d )[VDIWEF](?= \S+:| \|)"  # a letter between a number and a logger's name
)
_TWO_WORDS = re.compile(r"[a-z] [a-z]{2}")


def severity(words: Sequence[str]) -> int:
    """`CAUSE` if the words say what is wrong, `FAILURE` if they say that something is, and else 0."""
    text = " ".join(words).lower()
    return CAUSE if _CAUSE.search(text) else FAILURE if _FAILURE.search(text) else 0


def is_a_programs_failure(line: str) -> bool:
    """Whether a line tells of a failure in a program's words. People write "not working" or "too slow"."""
    return bool(_OF_A_PROGRAM.search(line))


def is_link(word: str) -> bool:
    """Whether a word only joins others or is quoted, so that no key begins or ends with it. A negation is no link."""
    is_tiny = len(word) <= 2 and word.isascii() and word.islower() and word not in ("no", "up", "ok")
    return is_tiny or word.lower() in _LINKS or word.startswith('"')


def content_words(words: Iterable[str]) -> int:
    """How many of the words are no links."""
    return sum(not is_link(word) for word in words)


def starts_a_clause(word: str) -> bool:
    return word.lower() in _CLAUSE_STARTS


def may_be_a_value(word: str) -> bool:
    """False for a word that tells what happened, such as "closed", "invalid" or a status."""
    return not (word.endswith("ed") or word.isdigit() or word.lower() in _LINKS or severity([word]))


def is_personal(line: str) -> bool:
    """Whether a line has "I", "you" or the like, a mention or a hashtag."""
    return bool(_PERSONAL.search(line))


def has_level(line: str) -> bool:
    return bool(_LEVEL.search(line))


def after_the_level(line: str) -> str:
    """The line from its level on, unless the message comes before it.

    Any other level becomes a break, or "ERROR Connection refused" would be one phrase.
    """
    parts = _LEVEL.split(line)
    has_header = len(parts) > 1 and any(map(str.isdigit, parts[0])) and not _TWO_WORDS.search(parts[0])
    return "|".join(parts[1:] if has_header and any(map(str.isalpha, parts[1])) else parts)
