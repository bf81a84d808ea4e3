"""Labels for the subjects that the algorithm found, and which of those stay whole: the car and the cat do."""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.topics.candidates import Candidates
from clustering.topics.phrases import PHRASE, TEXT, Phrases
from clustering.tuning import Tuning
from clustering.vectors.embeddings import dot
from clustering.vectors.similarity import EXACT

SHORTLIST = 8
MINOR_SHARE = 0.09  # of the list
HANDFUL = 5
NEARLY_ALL = 0.85  # of the list: such a topic would narrow nothing
# The cosine to the rest over the cosine inside: for a part of one subject, and for the cat beside the car.
CONTRAST = 0.55, 0.25
FEW_WORDS = 5, 10  # the content words of a question or a title, and of a sentence

_INSIDE, _LAST_TEXT = range(2)


class Shortlists(NamedTuple):
    """[subject, place]: the phrases that best tell each subject from the rest, by their counts and form."""

    phrase: Ints  # padded with -1
    merit: Floats
    fit: Floats  # F1 of the phrase's holders against the subject; 0 if only one text holds it


def shortlist(phrases: Phrases, subjects: Flags, tuning: Tuning) -> Shortlists:
    occurrences = phrases.occurrences
    bounds = np.searchsorted(occurrences[TEXT], np.arange(subjects.shape[1] + 1))
    return Shortlists(*_shortlist(occurrences[PHRASE], bounds, phrases.holders, phrases.form, subjects, tuning.record))


def rank(
    lists: Shortlists, candidates: Candidates, subjects: Flags, vectors: Floats, tuning: Tuning
) -> list[list[tuple[int, float]]]:
    """For each subject, its candidates and their fits, best first. The best is also close to it in meaning."""
    rows = np.searchsorted(candidates.phrase, lists.phrase)
    closeness = _closeness(rows, candidates.vectors, subjects, vectors)
    merit = lists.merit * closeness**tuning.closeness * np.exp(-tuning.subject_bland * candidates.bland[rows])
    places = zip(
        np.argsort(-merit, axis=1, kind="stable").tolist(),
        (lists.phrase >= 0).tolist(),
        rows.tolist(),
        lists.fit.tolist(),
        strict=True,
    )
    return [[(row[at], fit[at]) for at in order if used[at]] for order, used, row, fit in places]


def may_name_alone(copies: Ints) -> Flags:
    """The texts whose own phrase can label a subject: those that several hits have, and all in a short list."""
    return (copies > 1) | (MINOR_SHARE * len(copies) < HANDFUL)


def least_fit(size: int, total: int, tuning: Tuning) -> float:
    """A small subject is more likely to be chance, so it needs a label that really describes it."""
    if size == 2 or size <= MINOR_SHARE * total:
        return tuning.minor_fit
    return 0.0 if size <= HANDFUL else 1e-9  # a handful can be alike in meaning alone; more must share some phrase


def holders_needed(
    inside: float, outside: float, apart: float, share: float, common: float, words: float, tuning: Tuning
) -> tuple[float, float]:
    """The share of a subject's texts that must say its label, for it to stay whole. Above 1, it is split.

    Also how much more is needed for each unit of the label's blandness.
    `inside` and `outside` are its texts' mean cosines to each other and to the rest, and `share` its share of the list.
    `common` is the mean cosine of the list's texts, and `words` the number of content words in a usual one.
    """
    if share > NEARLY_ALL:
        return np.inf, 0.0
    separate = _between(outside / max(inside, 1e-6), *CONTRAST)
    unrelated = _between(common, tuning.related_from, tuning.related_from / 2)
    terse = _between(words, tuning.wordy_from, tuning.wordy_from * 0.6)
    lacking = tuning.whole_needed + tuning.whole_size * (1 - terse) * max(0, share - tuning.largest)
    lacking -= tuning.whole_apart * apart + tuning.whole_terse * terse + tuning.whole_unrelated * unrelated
    # A large part of an ordinary search has no such excuse, unless its texts are just a few words.
    strict = (1 - unrelated) * _between(share, 0, 2 * MINOR_SHARE) * _between(words, *FEW_WORDS)
    least = tuning.least_said * strict * (1 - separate)
    return max(least, lacking / (1 + tuning.whole_separate * separate)), tuning.whole_bland * strict


def _between(value: float, zero: float, one: float) -> float:
    return min(1.0, max(0.0, (value - zero) / (one - zero)))


@kernel
def _shortlist(
    phrase: Ints, bounds: Ints, holders: Ints, form: Floats, subjects: Flags, tuning: Tuning
) -> tuple[Ints, Floats, Floats]:
    shape = (len(subjects), SHORTLIST)
    best, merit, fit = np.full(shape, -1, np.int32), np.zeros(shape), np.zeros(shape)
    tally = np.zeros((len(holders), 2), np.int32)  # zero again after each subject
    # Less a half, as what two texts share is often chance.
    recall = np.maximum(np.arange(subjects.shape[1] + 1.0) - 0.5, 0) ** tuning.recall
    worth = form.copy()
    for p in np.flatnonzero(holders > 1):
        worth[p] = form[p] ** tuning.form_power if form[p] >= tuning.least_form else 0.0
    for s, subject in enumerate(subjects):
        texts = np.flatnonzero(subject)
        for text in texts:
            for p in phrase[bounds[text] : bounds[text + 1]]:
                tally[p, _INSIDE] += tally[p, _LAST_TEXT] != text + 1
                tally[p, _LAST_TEXT] = text + 1
        for text in texts:
            for p in phrase[bounds[text] : bounds[text + 1]]:
                inside, place = tally[p, _INSIDE], SHORTLIST
                tally[p, _INSIDE] = tally[p, _LAST_TEXT] = 0
                value = worth[p] * recall[inside] * inside / holders[p] * (1 if inside > 1 else 0.6)
                while place and merit[s, place - 1] < value:
                    if place < SHORTLIST:
                        best[s, place], merit[s, place] = best[s, place - 1], merit[s, place - 1]
                        fit[s, place] = fit[s, place - 1]
                    place -= 1
                if place < SHORTLIST:
                    best[s, place], merit[s, place] = p, value
                    fit[s, place] = 2 * inside / (holders[p] + len(texts)) if inside > 1 else 0.0
    return best, merit, fit


@kernel
def _closeness(rows: Ints, label_vectors: Floats, subjects: Flags, vectors: Floats) -> Floats:
    """How close each label's meaning is to what sets its subject apart."""
    closeness, background = np.zeros(rows.shape), vectors.sum(axis=0) * np.float32(-0.5 / len(vectors))
    for s, subject in enumerate(subjects):
        centre, share = background.copy(), np.float32(1 / subject.sum())
        for text in np.flatnonzero(subject):
            for d in range(len(centre)):
                centre[d] += share * vectors[text, d]
        length = np.sqrt(dot(centre, centre)) + 1e-9
        for place, row in enumerate(rows[s]):
            closeness[s, place] = 0.2 + max(0.0, dot(label_vectors[row], centre) / (length * EXACT))
    return closeness
