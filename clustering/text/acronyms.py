"""An acronym is read as the words that it stands for, so that "FCRA" and "Fair Credit Reporting Act" are one phrase."""

from collections import Counter
from dataclasses import replace
from itertools import accumulate

import numpy as np

from clustering.compiled import Ints
from clustering.text.frames import FEWEST_TEXTS
from clustering.text.lexicon import LINK, QUERY, STOP
from clustering.text.terms import Corpus
from clustering.text.tokens import INSIDE, SPACE, UPPER, Tokens

_LONGEST = 5  # words, as many as a label can have
_MOST = 40  # acronyms, the commonest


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
        words = places[0] + np.arange(length)
        read_as[first[uses][:, None] + np.arange(length)] = words
        alone = [len(terms) == 1 and terms[0] in corpus.term[uses] for _, terms, _ in asked]
        asked = [(one[0], corpus.term[words], role[words]) if it else one for one, it in zip(asked, alone, strict=True)]
    tokens = Tokens(*(column[written] for column in corpus.tokens))
    tokens.gap[1:][written[1:] == written[:-1]] = INSIDE
    word, term = corpus.word[read_as], corpus.term[read_as]
    return replace(
        corpus, tokens=tokens, word=word, written=corpus.word[written], term=term, role=role[read_as], phrases=asked
    )


def _meanings(corpus: Corpus) -> list[tuple[Ints, Ints, int]]:
    """For each acronym that has one meaning here: its tokens, where its words start, and how many they are."""
    tokens, (points, kinds), role = corpus.tokens, corpus.characters, corpus.role
    found = np.flatnonzero((kinds[tokens.start] == UPPER) & (kinds[tokens.start + 1] == UPPER) & (role < LINK))
    uses: dict[str, list[int]] = {}
    for at, start, end in zip(found.tolist(), tokens.start[found].tolist(), tokens.end[found].tolist(), strict=True):
        if end - start <= _LONGEST + 1:
            uses.setdefault(corpus.source[start:end].removesuffix("s"), []).append(at)
    if not (uses := {name.lower(): own for name, own in uses.items() if len(own) > 1 and name.isupper()}):
        return []
    # Two initials often fit by chance, so they must be the query's, or stand before the acronym in brackets.
    defined, sure = found[points[tokens.start[found] - 1] == ord("(")], role == QUERY
    sure[defined - 1] = sure[defined - 2] = True
    letters, everywhere = np.where(role == STOP, ord(" "), points[tokens.start]), np.arange(len(role))
    places = everywhere[sure], everywhere, everywhere[role != LINK]  # "DOJ" has a letter for "of", and "FBI" has none
    initials = [(at, letters[at].astype("<u4").tobytes().decode("utf-32-le", "replace")) for at in places]
    meanings = []
    for name, own in sorted(uses.items(), key=lambda item: -len(item[1]))[:_MOST]:
        searched = initials[1:] if len(name) > 2 else initials[:1]
        fits = ((at, accumulate(len(part) + len(name) for part in text.split(name)[:-1])) for at, text in searched)
        runs = {(at[end - len(name)], at[end - 1] + 1) for at, ends in fits for end in ends}
        if runs and (words := _meaning(corpus, set(own), sorted(runs))):
            meanings.append((np.array(own), corpus.occurrences(np.array(words)), len(words)))
    return meanings


def _meaning(corpus: Corpus, uses: set[int], runs: list[tuple[int, int]]) -> tuple[int, ...] | None:
    """The terms of the run that the hits give as its meaning, or else of the query, or of a common phrase."""
    tokens, defined, counts = corpus.tokens, Counter[tuple[int, ...]](), Counter[tuple[int, ...]]()
    for first, end in runs:
        if end - first > _LONGEST or not uses.isdisjoint(range(first, end)):
            continue
        roles, words = corpus.role[first:end].tolist(), tuple(corpus.term[first:end].tolist())
        if max(roles[0], roles[-1]) < LINK and max(tokens.gap[first + 1 : end].tolist()) <= SPACE:
            if end in uses and corpus.source[tokens.start[end] - 1] == "(":
                defined[words] += 1
            counts[words] += FEWEST_TEXTS if min(roles) >= QUERY else len(words) > 2
    likely = defined or Counter({words: count for words, count in counts.items() if count >= FEWEST_TEXTS})
    return next((words for words, count in likely.most_common(1) if count > 2 * (likely.total() - count)), None)
