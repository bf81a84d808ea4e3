"""An acronym is read as the words that it stands for, so that "FCRA" and "Fair Credit Reporting Act" are one phrase."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from clustering.compiled import Flags, Ints, kernel
from clustering.text.lexicon import LINK, QUERY, STOP
from clustering.text.terms import Corpus, Phrase
from clustering.text.tokens import INSIDE, SPACE, UPPER, Tokens

_LONGEST = 5  # words, as many as a label can have
_MOST = 40  # acronyms, the commonest; it bounds the time for a list that is all in capitals
_FEWEST_USES = 3  # of a phrase, for its initials to mean it where no text says so
_TELLING = 3  # initials; fewer often fit by chance
_LEAD = 2  # a meaning must be more than this many times as common as its rivals together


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
        asked = [_spelled_out(one, corpus.term[uses], corpus.term[words], role[words]) for one in asked]
    tokens = Tokens(*(column.take(written) for column in corpus.tokens))
    tokens.gap[1:][written[1:] == written[:-1]] = INSIDE
    word, term, role = corpus.word[read_as], corpus.term[read_as], role[read_as]
    return replace(corpus, tokens=tokens, word=word, written=corpus.word[written], term=term, role=role, phrases=asked)


def _spelled_out(phrase: Phrase, acronym: Ints, terms: Ints, roles: Ints) -> Phrase:
    """The caller's phrase with these terms and roles in the place of an acronym, which has any of those terms."""
    for at in reversed(np.flatnonzero(np.isin(phrase.terms, acronym)).tolist()):
        phrase = phrase._replace(
            terms=np.concatenate((phrase.terms[:at], terms, phrase.terms[at + 1 :])),
            roles=np.concatenate((phrase.roles[:at], roles, phrase.roles[at + 1 :])),
        )
    return phrase


def _meanings(corpus: Corpus) -> list[tuple[Ints, Ints, int]]:
    """For each acronym that has one meaning here: its tokens, where its words start, and how many they are."""
    tokens, (points, kinds), role = corpus.tokens, corpus.characters, corpus.role
    found = np.flatnonzero(tokens.capital & (role < LINK) & (tokens.end - tokens.start <= _LONGEST + 1))
    found = found[kinds.take(tokens.start[found] + 1) == UPPER]
    found = found[kinds.take(tokens.start[found]) == UPPER]
    uses: dict[str, list[int]] = {}
    for at, start, end in zip(found.tolist(), tokens.start[found].tolist(), tokens.end[found].tolist(), strict=True):
        uses.setdefault(corpus.source[start:end].removesuffix("s"), []).append(at)
    uses = {name.lower(): own for name, own in uses.items() if len(own) > 1 and _is_acronym(name)}
    if not uses:
        return []
    names = sorted(uses, key=lambda name: -len(uses[name]))[:_MOST]
    # Two initials must be the query's, or stand before the acronym in brackets.
    defined, sure = found[points[tokens.start[found] - 1] == ord("(")], role == QUERY
    sure[defined - 1] = sure[defined - 2] = True
    spelled = np.array(names, f"U{max(map(len, names)) + 1}").view(np.int32).reshape(len(names), -1)
    runs: dict[int, set[tuple[int, int]]] = defaultdict(set)
    for name, first, end in _runs(spelled, points.take(tokens.start), role, tokens.gap, sure).tolist():
        runs[name].add((first, end))
    meant = ((uses[names[name]], _meaning(corpus, set(uses[names[name]]), runs[name])) for name in sorted(runs))
    return [(np.array(own), corpus.occurrences(words), len(words)) for own, words in meant if words]


def _is_acronym(word: str) -> bool:
    return word.isupper() and bool(word.strip("IVX"))  # not a Roman numeral


@kernel
def _runs(names: Ints, initial: Ints, role: Ints, gap: Ints, sure: Flags) -> Ints:
    """Where a clause's initials spell a row of `names`, which are padded with 0: the row, first token and end."""
    found, count = np.empty((2 * _LONGEST * len(role), 3), np.int32), 0
    for first in range(len(role) - 1):
        if role[first] >= LINK or gap[first + 1] > SPACE:
            continue
        for row in range(len(names)):
            short = names[row, _TELLING - 1] == 0
            if names[row, 0] != initial[first] or (short and not sure[first]):
                continue
            for skips_links in range(1 if short else 2):  # "DOJ" has a letter for "of", and "FBI" has none
                letters, end = 1, first + 1
                while names[row, letters] and end < min(len(role), first + _LONGEST) and gap[end] <= SPACE:
                    must_supply_a_letter = sure[end] if short else not (skips_links and role[end] == LINK)
                    if must_supply_a_letter:
                        if role[end] == STOP or initial[end] != names[row, letters]:
                            break
                        letters += 1
                    end += 1
                if names[row, letters] == 0 and role[end - 1] < LINK:
                    found[count, 0], found[count, 1], found[count, 2], count = row, first, end, count + 1
    return found[:count]


def _meaning(corpus: Corpus, uses: set[int], runs: set[tuple[int, int]]) -> tuple[int, ...] | None:
    """The terms of the run that the hits give as its meaning, or else of the query, or of a common phrase."""
    defined: dict[tuple[int, ...], int] = defaultdict(int)
    counts = defined.copy()
    for first, end in runs:
        if uses.isdisjoint(range(first, end)):
            words, is_asked = tuple(corpus.term[first:end].tolist()), min(corpus.role[first:end].tolist()) >= QUERY
            if end in uses and corpus.source[corpus.tokens.start[end] - 1] == "(":
                defined[words] += 1
            counts[words] += _FEWEST_USES if is_asked else len(words) >= _TELLING
    likely = defined or {words: count for words, count in counts.items() if count >= _FEWEST_USES}
    return next((words for words, count in likely.items() if count > _LEAD * (sum(likely.values()) - count)), None)
