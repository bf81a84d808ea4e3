"""An acronym is read as the words that it stands for, so that "FCRA" and "Fair Credit Reporting Act" are one phrase."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustering.compiled import Ints
from clustering.text.frames import FEWEST_TEXTS
from clustering.text.lexicon import LINK, QUERY, STOP
from clustering.text.terms import Corpus
from clustering.text.tokens import INSIDE, SPACE, UPPER, Tokens, code_points, text_of

_LONGEST = 5  # words, as many as a label can have
_MOST = 40  # acronyms, the commonest; it bounds the time for a list that is all in capitals
_TELLING = 3  # initials; fewer often fit by chance
_LEAD = 2  # a meaning must be more than this many times as common as its rivals together
_LETTER_BITS = 5  # enough to tell a to z apart


def spell_out(corpus: Corpus) -> Corpus:
    """The token of an acronym becomes one for each of its words. All keep its place in the source."""
    meanings = _meanings(corpus)
    if not meanings:
        return corpus
    count, role = np.ones(len(corpus.term), np.intp), corpus.role.copy()
    for uses, places, length in meanings:
        count[uses] = length
        if role[uses[0]] == QUERY:
            spelled = places[:, None] + np.arange(length)
            role[spelled] = np.maximum(role[spelled], QUERY)
    written, first = np.repeat(np.arange(len(count)), count), np.cumsum(count) - count
    read_as, asked = written.copy(), corpus.phrases
    for uses, places, length in meanings:
        words = slice(places[0], places[0] + length)
        read_as[first[uses][:, None] + np.arange(length)] = range(words.start, words.stop)
        alone = [len(terms) == 1 and terms[0] in corpus.term[uses] for _, terms, _ in asked]
        asked = [(one[0], corpus.term[words], role[words]) if it else one for one, it in zip(asked, alone, strict=True)]
    tokens = Tokens(*(column.take(written) for column in corpus.tokens))
    tokens.gap[1:][written[1:] == written[:-1]] = INSIDE
    word, term = corpus.word[read_as], corpus.term[read_as]
    return replace(
        corpus, tokens=tokens, word=word, written=corpus.word[written], term=term, role=role[read_as], phrases=asked
    )


def _meanings(corpus: Corpus) -> list[tuple[Ints, Ints, int]]:
    """For each acronym that has one meaning here: its tokens, where its words start, and how many they are."""
    tokens, (points, kinds), role = corpus.tokens, corpus.characters, corpus.role
    found = np.flatnonzero(tokens.capital & (role < LINK) & (tokens.end - tokens.start <= _LONGEST + 1))
    found = found[(kinds[tokens.start[found]] == UPPER) & (kinds[tokens.start[found] + 1] == UPPER)]
    uses: dict[str, list[int]] = {}
    for at, start, end in zip(found.tolist(), tokens.start[found].tolist(), tokens.end[found].tolist(), strict=True):
        uses.setdefault(corpus.source[start:end].removesuffix("s"), []).append(at)
    if not (uses := {name.lower(): own for name, own in uses.items() if len(own) > 1 and name.isupper()}):
        return []
    names = sorted(uses, key=lambda name: -len(uses[name]))[:_MOST]
    # Two initials must be the query's, or stand before the acronym in brackets.
    defined, sure = found[points[tokens.start[found] - 1] == ord("(")], role == QUERY
    sure[defined - 1] = sure[defined - 2] = True
    short, long = {name for name in names if len(name) < _TELLING}, {name for name in names if len(name) >= _TELLING}
    letters, clause = np.where(role == STOP, ord(" "), points.take(tokens.start)), (tokens.gap > SPACE).cumsum(0, int)
    runs: dict[str, set[tuple[int, int]]] = defaultdict(set)
    # "DOJ" has a letter for "of", and "FBI" has none.
    for wanted, read in ((short, sure), (long, role <= STOP), (long, role != LINK)):
        for name, first, last in _runs(wanted, np.flatnonzero(read), letters, clause) if wanted else ():
            if last - first < _LONGEST and role[first] < LINK and role[last] < LINK:
                runs[name].add((first, last + 1))
    meant = ((name, _meaning(corpus, set(uses[name]), sorted(runs[name]))) for name in names if name in runs)
    return [(np.array(uses[name]), corpus.occurrences(words), len(words)) for name, words in meant if words]


def _runs(names: set[str], places: Ints, letters: Ints, clause: Ints) -> Iterator[tuple[str, int, int]]:
    """Where the initials at some places spell a name within a clause: the name, and its first and last token."""
    initials, lengths = letters[places].astype(np.int32), set(map(len, names))
    # A table of the names' beginnings rules out nearly all places at once.
    width = min(_TELLING, *lengths)
    begins = np.zeros(1 << _LETTER_BITS * width, bool)
    begins[_beginnings(code_points("".join(name[:width] for name in names)), width)[::width]] = True
    likely, text = np.flatnonzero(begins.take(_beginnings(initials, width))), text_of(initials)
    for at in likely[clause[places[likely]] == clause[places[likely + width - 1]]].tolist():
        for name in names.intersection([text[at : at + length] for length in lengths]):
            if clause[first := places.item(at)] == clause[last := places.item(at + len(name) - 1)]:
                yield name, first, last


def _beginnings(letters: Ints, width: int) -> Ints:
    """A small number for each `width` letters in a row."""
    numbers = low = letters & (1 << _LETTER_BITS) - 1
    for offset in range(1, width):
        numbers = numbers[:-1] << _LETTER_BITS | low[offset:]
    return numbers


def _meaning(corpus: Corpus, uses: set[int], runs: list[tuple[int, int]]) -> tuple[int, ...] | None:
    """The terms of the run that the hits give as its meaning, or else of the query, or of a common phrase."""
    defined: dict[tuple[int, ...], int] = defaultdict(int)
    counts = defined.copy()
    for first, end in runs:
        if uses.isdisjoint(range(first, end)):
            words, is_asked = tuple(corpus.term[first:end].tolist()), min(corpus.role[first:end].tolist()) >= QUERY
            if end in uses and corpus.source[corpus.tokens.start[end] - 1] == "(":
                defined[words] += 1
            counts[words] += FEWEST_TEXTS if is_asked else len(words) >= _TELLING
    likely = defined or {words: count for words, count in counts.items() if count >= FEWEST_TEXTS}
    return next((words for words, count in likely.items() if count > _LEAD * (sum(likely.values()) - count)), None)
