"""What stands around a text's own words: stock headings, datelines, and the names of those who send or get it.

A pattern only finds what has the shape of one. The rest of the list must bear it out, as "Smeg – " opens a text just
as "Graz – " does. The same words in running text always stay.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import regex

from clustering.compiled import Flags
from clustering.text.languages import in_any
from clustering.text.lexicon import QUERY, VAGUE
from clustering.text.terms import Corpus
from clustering.text.tokens import FIELD, SENTENCE, SPACE
from clustering.text.usage import UNLISTED

FEWEST_TEXTS = 3  # as many as could make it a label
_LONGEST = 4  # tokens of a name or a heading
_MOST_PLACES, _MOST_NAMES = 10_000, 50  # these keep a list of nothing but names and headings within its budget
_USUAL = 0.15  # of the texts open with a name, if that is the collection's habit
_PROSE = 20  # tokens: texts so long name their places again
_LOCATED = 0.25  # of a place's mentions follow a word such as "in"
_UNLISTED = 0.5  # of a person's names are no words of the language; one may be, as in "Jo Baker"
_LONGEST_ACRONYM = 5  # letters; a longer word in capitals is a heading, as "METHODS" is

_WORD = r"[\p{Lu}\p{Lo}][\p{L}\p{M}'’/-]{0,24}+"
_NAME = rf"{_WORD}(?:\.? (?:\p{{Ll}}{{1,3}} )?{_WORD}){{0,2}}"
# Before a colon. At a sentence's start, also before a long line, a sentence or a numbered list.
_HEADING = regex.compile(
    r"(?P<name>\w++(?: \w++){0,3}?)[*_=# ]*?(?:[:：]\W|(?P<note>\n(?=(?:\S+ ){4})|\* (?=\p{Lu})| (?=1\. )))"
)
_REST_OF_STAMP = r"(?:(?!\b[a-z]{3})[^\n\x1d]){0,40}"  # no running text
_CHAT_TIME = r"\d[\d\s/.,:TZAPMapm-]{3,28}[\]\s-]+(?:(?P<name>[\w.]++)(?=:))?"  # and perhaps a nickname
_DATE = r"(?:(?:, | (?=\d\d? \w+ \d{4} \())[\w .,]{1,36}?)?"  # or a state
_AGENCY = r"(?: ?\([^()\n]{1,30}\)| /\w+/)?"
_DASH = r"\.? ?(?:—|--|(?<=[ .)])[–-]|(?<=\) ):)"
_LINE_END = r"(?P<colon>\n)(?=\S)"
# Each has a `name`, a `note` on it, and a `colon` if the name is a person's rather than a place's.
_OPENERS = (
    # "Maria [14:05]", on a line of its own
    rf"(?=.{{0,50}}\d:\d\d)(?:\d[^\]\n]*+\] )?(?P<name>{_NAME}|\p{{L}}\w++)(?P<note>{_REST_OF_STAMP}){_LINE_END}",
    rf"(?<=[\x1d\x1e])(?P<name>[^\d\n\x1d]{{1,40}})(?P<note>[,،]){_LINE_END}",  # "Dobrý den, Petře,"
    rf"(?:{in_any('byline')}) (?P<name>{_NAME})(?P<note>(?:(?:,| and) {_NAME})*){_LINE_END}",  # "By Jane Smith"
    rf"(?P<name>{_NAME})(?P<note>,? (?i:{in_any('greeting')})[,!.])(?P<colon>\s)",  # "Ольга, добрый день!"
    rf"(?:{in_any('greeting')}),? (?P<name>{_NAME})(?P<note>)[,!.](?P<colon> )",  # "Hi Maria, ", "Hello Kitty, "
    rf"(?:{_CHAT_TIME}|\p{{Lu}}++\) - )?(?(name)|(?P<name>{_NAME}))"  # "3/2/26, 14:05 - Maria: ", "(ANSA) - Roma - "
    rf"(?P<note>{_DATE}{_AGENCY})(?:(?P<colon>: )|{_DASH})",  # "Graz – ", "Lima, 3 feb (EFE).- "
    rf"(?P<name>{_WORD})(?P<note>(?:=\w+)?[)\]】）](?: {_NAME} =)?)",  # "(Seoul=Yonhap) Kim Minsu ="
    rf"(?P<name>{_WORD})(?P<note>(?:, [\w .]{{1,24}}? /\w+/)?\. )",  # "Oslo. ", "Москва, 3 мая. /ТАСС/. "
)
_OPENER = regex.compile("|".join(_OPENERS))
_REMARK = regex.compile(r" \(\p{L}\p{Ll}+\)")
_LOCATIVES = frozenset(in_any("locative").split("|"))
# A value that is only a name, or a name that ends a text, perhaps above a job title.
_SIGNER = regex.compile(
    rf"(?P<name>{_NAME})(?P<note>(?:(?:, |\n| [|–-] )[^\n.!?\x1d]{{1,50}}+){{1,4}}\.?)?(?=\x1d|\n\n)"
)

Alike = Callable[[list[int]], bool]  # whether some texts have more in common than a name


class _Slot(NamedTuple):
    text: int
    tokens: slice
    name: slice
    found: regex.Match[str]


def find(corpus: Corpus, alike_without: Callable[[Flags], Alike]) -> Flags:
    """Whether each token is in a frame. `alike_without` takes the tokens that are no evidence."""
    tokens, (framed, suspect) = corpus.tokens, np.zeros((2, len(corpus.term)), bool)
    # The patterns are slow, so they are only tried where a clause is about to end, and on words that recur there.
    clause = np.cumsum(tokens.gap > SPACE)
    near_end = (np.append(clause[_LONGEST:], np.full(_LONGEST, -1))[: len(clause)] != clause) & (tokens.in_title == 0)
    starts = (tokens.gap >= SENTENCE) & (tokens.in_title == 0)
    content, new_line = corpus.role < QUERY, corpus.characters.points.take(tokens.start - 1) == ord("\n")

    def recurring(places: Flags) -> Flags:
        at, often = np.flatnonzero(places), np.zeros_like(places)
        often[at] = np.bincount(corpus.term[at])[corpus.term[at]] >= FEWEST_TEXTS
        return often

    openers = _slots(_OPENER, near_end & ((tokens.gap == FIELD) | new_line), corpus)
    signers = _slots(_SIGNER, recurring(near_end & starts & content), corpus)
    times = Counter(slot.found[0] for slot in signers)
    signers = [slot for slot in signers if times[slot.found[0]] > 1]  # a job title is the same each time
    capitals = recurring((near_end | starts & content) & (tokens.capital > 0))
    headings = _slots(_HEADING, capitals & _before_a_mark(corpus), corpus)
    for slot in openers + signers:
        suspect[slot.tokens] = True
    alike = alike_without(suspect)
    for colon in (": ", " ", "\n", None):
        for slot in _openers([one for one in openers if one.found["colon"] == colon], corpus, alike, suspect):
            framed[slot.tokens] = True
    for slot in _signers(signers, corpus, alike, suspect):
        framed[slot.tokens] = True
    for heading in _headings([one for one in headings if starts[one.name.start] or not one.found["note"]], corpus):
        framed[heading] = True
    if framed.any():  # a text that is nothing but a frame is read
        framed &= (np.bincount(tokens.text, ~framed) > 0).take(tokens.text)
    return framed


def _before_a_mark(corpus: Corpus) -> Flags:
    """Whether each token is among the last few words before something that can end a `_HEADING`."""
    points, word = corpus.characters.points, np.cumsum(corpus.tokens.gap >= SPACE)
    is_mark = (points == ord(":")) | (points == ord("：")) | (points == ord("\n")) | (points == ord("*"))
    is_mark[:-2] |= (points[1:-1] == ord("1")) & (points[2:] == ord("."))
    last = word[np.searchsorted(corpus.tokens.start, np.flatnonzero(is_mark).astype(np.int32), "right") - 1]
    near = np.zeros(word[-1] + 1, bool)
    near[np.maximum(last[:, None] - np.arange(_LONGEST), 0)] = True
    return near.take(word)


def _slots(pattern: regex.Pattern[str], places: Flags, corpus: Corpus) -> list[_Slot]:
    """A pattern's matches at some tokens. Of those that end together, the longest."""
    tokens = corpus.tokens
    starts = tokens.start[places][:_MOST_PLACES].tolist()
    # Unless told not to be concurrent, `regex` gives up the GIL for each of these brief tries.
    matches = [pattern.match(corpus.source, start, None, False) for start in starts]
    found = list({one.end(): one for one in reversed(matches) if one}.values())
    bounds = tokens.start.searchsorted(np.array([one.span() + one.span("name") for one in found], np.int32)).tolist()
    return [
        _Slot(tokens.text.item(start), slice(start, end), slice(first, last), one)
        for one, (start, end, first, last) in zip(found, bounds, strict=True)
        if first < last
    ]


def _repeated(slots: list[_Slot]) -> list[tuple[list[_Slot], list[int]]]:
    """The slots of each name that several texts have, and those texts. The commonest comes first."""
    by_name = defaultdict(list)
    for slot in slots:
        by_name[slot.found["name"].casefold()].append(slot)
    groups = [(own, sorted({slot.text for slot in own})) for own in by_name.values() if len(own) >= FEWEST_TEXTS]
    return sorted((group for group in groups if len(group[1]) >= FEWEST_TEXTS), key=lambda group: -len(group[1]))


def _openers(slots: list[_Slot], corpus: Corpus, alike: Alike, suspect: Flags) -> list[_Slot]:
    """All or none. They are places if they name one agency. Else the commonest must be a place, or say nothing."""
    slots = [slot for slot in slots if not _has_remark(slot, corpus)]
    notes = Counter(slot.found["note"].rpartition("(")[2] for slot in slots if "(" in slot.found["note"])
    if max(notes.values(), default=0) >= max(FEWEST_TEXTS, len(slots) / 2):
        return slots
    if len(slots) < _USUAL * corpus.size:
        return []
    for own, texts in _repeated([slot for slot in slots if QUERY not in corpus.role[slot.name]])[:1]:
        colon, note = own[0].found.group("colon", "note")
        may_be_news = not colon and len(own) < len(slots) and len(corpus.term) >= _PROSE * corpus.size
        if may_be_news and (note.strip(". ") or _are_places(slots, corpus, suspect)):
            return slots
        if colon == "\n" or not (_is_spoken_of(own, corpus, suspect) or alike(texts)):
            return slots
    return []


def _has_remark(slot: _Slot, corpus: Corpus) -> bool:
    """Whether it has a plain word in an agency's place: "Smeg (Renewed) - "."""
    is_word = not slot.found["colon"] and _REMARK.fullmatch(slot.found["note"])
    return bool(is_word and corpus.words.part[corpus.word[slot.tokens.stop - 1]] != UNLISTED)


def _are_places(slots: list[_Slot], corpus: Corpus, suspect: Flags) -> bool:
    tokens, names = corpus.tokens, corpus.term[[slot.name.start for slot in slots]]
    before = np.flatnonzero((np.isin(corpus.term, names) & ~suspect & (corpus.role < VAGUE))[1:])
    located = sum(corpus.source[tokens.start[at] : tokens.end[at]].lower() in _LOCATIVES for at in before)
    return bool(located > _LOCATED * len(before))


def _signers(slots: list[_Slot], corpus: Corpus, alike: Alike, suspect: Flags) -> Iterator[_Slot]:
    """A name that the texts hardly speak of. It looks like a person's, or else its texts have nothing in common."""
    for own, texts in _repeated(slots)[:_MOST_NAMES]:
        name = own[0].name
        uncommon = (corpus.words.part[corpus.word[name]] == UNLISTED).mean() >= _UNLISTED or bool(own[0].found["note"])
        is_person = name.stop - name.start > 1 and uncommon and corpus.tokens.capital[name.start]
        if not _is_spoken_of(own, corpus, suspect) and (is_person or not alike(texts)):
            yield from own


def _is_spoken_of(slots: list[_Slot], corpus: Corpus, suspect: Flags) -> bool:
    in_running_text = np.isin(corpus.term, corpus.term[slots[0].name]) & ~suspect & (corpus.role < VAGUE)
    return 2 * len(np.unique(corpus.tokens.text[in_running_text])) >= len(slots)


def _headings(slots: list[_Slot], corpus: Corpus) -> Iterator[slice]:
    """Such as "Steps to reproduce:" and "METHODS:", which come from a form. One that titles have is a subject."""
    tokens, per_text = corpus.tokens, Counter(slot.text for slot in slots)

    def is_title(slot: _Slot) -> bool:  # "Smeg: a review", in a text with no title and no other heading
        name, opens = slot.found["name"], slot.name.start == 0 or tokens.text[slot.name.start - 1] != slot.text
        is_name = name.istitle() or (name.isupper() and len(name) <= _LONGEST_ACRONYM)
        return opens and is_name and per_text[slot.text] == 1

    for own, texts in _repeated([slot for slot in slots if not is_title(slot)])[:_MOST_NAMES]:
        name = own[0].name
        starts = corpus.occurrences(corpus.term[name])
        if 2 * tokens.in_title[starts].sum() < len(texts) and QUERY not in corpus.role[name]:
            yield from (slot.name for slot in own)
            if (length := name.stop - name.start) > 1:  # also where an index has lost the marks around it
                yield from (slice(at, at + length) for at in starts[tokens.capital[starts] > tokens.in_title[starts]])
