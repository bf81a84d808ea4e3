"""Finds the patterns that log lines were written from: their constant words, without the values that fill them.

A pattern is a tuple of words and marks. `Lease 7 lost, retrying` has `("Lease", VALUE, "lost", ",", "retrying")`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from clustering.logs import splitting, wording
from clustering.logs.splitting import VALUE, Tokens, is_word
from clustering.text import cleaning, markup
from clustering.text.log_lines import message_of
from clustering.values import Hit

Pattern = Tokens

_FEW_VALUES, _MANY_VALUES = 3, 8  # different words in one place, which make it a value's place

_JUDGED_LINES = 100
_FEWEST_LINES = 12
_MOST = 0.55  # of the lines
_FROM_A_PATTERN = 0.4  # of the distinct lines share their pattern with another
_NEARLY_ALL_COPIED, _MANY_COPIED = 0.85, 0.55  # of all the lines do
_FEWEST_COPIED_LINES = 30
_SEVERAL_MESSAGES = 3  # one mail that was sent many times is no log
_MOST_WORDS = 30
_MARKED = 0.25  # of the lines

_MARK_OF_A_PROGRAM = re.compile(
    r"""
      [a-z]=\S | \d\.\d+\.\d+\.\d | \s/\w+/ | \b0x\w  # a name's value, a network address, a path, a memory address
    | \b[a-z]{3,}[A-Z][a-z]{2} | [a-z]\.[A-Z]\w+Exception | [A-Z]_[A-Z]{2} | [a-z]_\d+_\d | \bERROR\b  # its own names
    """,
    re.VERBOSE,
)


def line_of(hit: str | Hit) -> str:
    """A hit's message. Fields of one word, such as a level or a host, are left out if another has several."""
    titles, snippets = cleaning.fields(hit)
    values = [markup.without_html(message_of(value)) for value in (*titles, *snippets)]
    return "\n".join([value for value in values if " " in value] or values)


def are_log_lines(hits: Sequence[str | Hit]) -> bool:
    """Whether the texts are untitled, and have a log's header or come from a few patterns."""
    titled = sum(any(" " in title for title in cleaning.fields(hit)[0]) for hit in hits)
    if len(hits) < _FEWEST_LINES or 2 * titled > len(hits):
        return False
    lines = _evenly_spread([line for line in map(line_of, hits) if line])
    if len(lines) < _FEWEST_LINES:
        return False

    def are_most(test: Callable[[str], object]) -> bool:
        return sum(bool(test(line)) for line in lines) > _MOST * len(lines)

    if are_most(splitting.has_header):
        return True
    if not _repeat_their_words(lines):  # it spares most texts the dearer tests
        return False
    seem_written_by_people = are_most(_is_long) or are_most(wording.is_personal)
    if seem_written_by_people and not are_most(splitting.has_time):
        return False
    return _come_from_patterns(lines, strictly=are_most(_has_sentences))


def are_surely_log_lines(hits: Sequence[str | Hit]) -> bool:
    """As `are_log_lines`, but many must also show that a program logged them.

    Survey answers, tickets' titles and order notices repeat a few patterns too. Their subject is the word that fills
    the pattern, or that several patterns share, and the ants find it.
    """
    return are_log_lines(hits) and sum(map(_shows_a_program, hits)) >= _MARKED * len(hits)


def find(lines: Sequence[str]) -> list[Pattern]:
    """The pattern of each line."""
    masked = list(map(splitting.mask, lines))
    tokens_of = {line: splitting.split(line) for line in set(masked)}
    counts = Counter(tokens_of[line] for line in masked)
    pattern_of = dict(_generalised((), sorted(counts), 0, counts))
    return [pattern_of[tokens_of[line]] for line in masked]


def has_phrase(tokens: Pattern) -> bool:
    """Whether some run of constant words has two that say something."""
    runs = (run for are_words, run in groupby(tokens, is_word) if are_words)
    return any(wording.content_words(run) >= 2 for run in runs)


def _evenly_spread(lines: Sequence[str]) -> list[str]:
    """Up to `_JUDGED_LINES` of the lines, which are the same in whatever order they come."""
    ordered, count = sorted(lines), min(len(lines), _JUDGED_LINES)
    return [ordered[at * len(lines) // count] for at in range(count)]


def _repeat_their_words(lines: Sequence[str]) -> bool:
    """Whether a good many lines have just the same plain words as another."""
    counts = Counter(tuple(filter(str.isalpha, line.split())) for line in lines)
    return sum(count for count in counts.values() if count > 1) >= _FROM_A_PATTERN / 2 * len(lines)


def _shows_a_program(hit: str | Hit) -> bool:
    if isinstance(hit, Hit) and hit.logged:
        return True
    titles, snippets = cleaning.fields(hit)
    text = " ".join([*titles, *snippets])
    has_header = splitting.starts_with_a_time(text) or wording.has_level(text) or message_of(text) != text
    reports_a_failure = wording.is_a_programs_failure(text) and any(map(str.isdigit, text))
    return has_header or reports_a_failure or bool(_MARK_OF_A_PROGRAM.search(text))


def _is_long(line: str) -> bool:
    return line.count(" ") >= _MOST_WORDS


def _has_sentences(line: str) -> bool:
    return line.endswith((".", "?", "!")) and ". " in line.rstrip(". ")


def _come_from_patterns(lines: Sequence[str], *, strictly: bool) -> bool:
    """Whether many lines differ from another only in their values, or are copies, as a message may have no values."""
    tokens_of = {line: splitting.split(splitting.mask(line)) for line in set(lines)}
    variants = _recurring(Counter(tokens_of.values()))
    copies = _recurring(Counter(tokens_of[line] for line in lines))
    share_copied = sum(copies) / len(lines) if len(lines) >= _FEWEST_COPIED_LINES else 0
    if share_copied >= _NEARLY_ALL_COPIED:
        return True
    are_copies_of_several = share_copied >= _MANY_COPIED and len(copies) >= _SEVERAL_MESSAGES
    return not strictly and (are_copies_of_several or sum(variants) >= _FROM_A_PATTERN * len(tokens_of))


def _recurring(counts: Counter[Pattern]) -> list[int]:
    return [count for tokens, count in counts.items() if count > 1 and any(map(is_word, tokens))]


def _generalised(
    start: Pattern, lines: list[Pattern], at: int, counts: Counter[Pattern]
) -> Iterator[tuple[Pattern, Pattern]]:
    """Each of the lines with its pattern. Their tokens before `at` all have the pattern `start`."""
    if len(lines) == 1:
        yield lines[0], start + lines[0][at:]
        return
    yield from ((line, start) for line in lines if len(line) == at)
    longer = [line for line in lines if len(line) > at]
    with_values = _with_a_value_at(at, start, longer)
    branches: dict[str, list[Pattern]] = defaultdict(list)
    for line in longer:
        branches[VALUE if line in with_values else line[at]].append(line)

    # Free text, such as a user's query, goes on differently in every line.
    if has_phrase(start):
        unrepeated = [token for token, branch in branches.items() if all(counts[line] == 1 for line in branch)]
        free = [token for token in unrepeated if is_word(start[-1]) or len(branches[token]) == 1]
        if len(free) >= _FEW_VALUES:
            yield from ((line, start) for token in free for line in branches.pop(token))
    for token, branch in branches.items():
        yield from _generalised((*start, token), branch, at + 1, counts)


def _with_a_value_at(at: int, start: Pattern, lines: list[Pattern]) -> set[Pattern]:
    """The lines whose word at this place is a value, such as a user's name: many words stand between the same ones."""
    is_named = has_phrase(start)
    by_sequel: dict[Pattern, list[Pattern]] = defaultdict(list)
    for line in lines:
        if line[at] == VALUE or (is_word(line[at]) and wording.may_be_a_value(line[at])):
            by_sequel[line[at + 1 : at + (2 if is_named else 4)]].append(line)
    found: set[Pattern] = set()
    for sequel, alike in by_sequel.items():
        # In "Failed to read the file" and "Failed to lock the file", the word that differs is the message.
        is_named_later = bool(start) and not wording.is_link(start[-1]) and has_phrase(sequel)
        needed = _FEW_VALUES if is_named or is_named_later else _MANY_VALUES
        if len({line[at] for line in alike}) >= needed and (start or has_phrase(sequel)):
            found.update(alike)
    return found
