"""Labels for the subjects that the algorithm found, and which of those stay whole: the car and the cat do."""

from typing import NamedTuple

import numpy as np

from clustering.algorithms.division import FEWEST_TEXTS
from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.text.lexicon import WORD
from clustering.topics import members
from clustering.topics.candidates import FIGURE, Candidates
from clustering.topics.drafts import Pick
from clustering.topics.material import Material
from clustering.topics.phrases import PHRASE, TEXT
from clustering.topics.spelling import Speller
from clustering.tuning import Tuning
from clustering.vectors.embeddings import EXACT

# These bound the time for a long list.
MOST = 40
SHORTLIST = 8


class Subjects(NamedTuple):
    """Largest first."""

    texts: Flags  # [subject, text]
    apart: Floats  # as in `Division`
    shortlists: Ints  # [subject, place]: the phrases that best tell it from the rest, padded with -1


def may_name_alone(copies: Ints, tuning: Tuning) -> Flags:
    """The texts whose own phrase can label a subject: those that several hits have, and all of a few dozen."""
    return (copies > 1) | _is_few(len(copies), tuning)


def _is_few(texts: int, tuning: Tuning) -> bool:
    return texts < 3 * tuning.short_list


def find(material: Material) -> Subjects:
    """The algorithms see each text once, but one that several hits have is a subject too."""
    division, copies, phrases = material.division, material.copies, material.phrases
    alone = np.flatnonzero((copies > 1) & ~division.subjects.any(axis=0))
    texts = np.concatenate((division.subjects, alone[:, None] == np.arange(len(copies))))
    hits = texts @ copies
    order = np.argsort(-hits, kind="stable")
    order = order[(2 * hits > texts.sum(axis=1))[order]][:MOST]  # not those whose hits are mostly weak
    bounds = np.searchsorted(phrases.occurrences[TEXT], np.arange(len(copies) + 1))
    worth = np.sqrt(phrases.form) / phrases.holders * (material.well_formed | (phrases.holders == 1))
    lists = _shortlists(phrases.occurrences[PHRASE], bounds, worth, texts[order])
    return Subjects(texts[order], np.concatenate((division.apart, np.ones(len(alone))))[order], lists)


def label(subjects: Subjects, found: Candidates, material: Material, speller: Speller) -> list[Pick]:
    """The subjects that stay whole."""
    rows = np.searchsorted(found.phrase, subjects.shortlists)
    merit = _merit(subjects, rows, found, material)
    in_any, whole = np.asarray(subjects.texts.any(axis=0)), []
    for subject, its_rows, its_merit in zip(subjects.texts, rows, merit, strict=True):
        for row in its_rows[np.argsort(-its_merit, kind="stable")[: np.count_nonzero(its_merit)]].tolist():
            spans = material.phrases.spans(found.phrase[row], subject)
            if material.names.replace(spans):
                break
            texts = members.of_subject(subject, in_any, found, row, spans, material.corpus, material.tuning)
            if material.copies[texts].sum() > 1 and (name := speller.take(spans)):
                whole.append(Pick(name, row, texts))
                break
    return whole


def _merit(subjects: Subjects, rows: Ints, found: Candidates, material: Material) -> Floats:
    """[subject, place]: how well each shortlisted phrase would name it, or 0. `rows` are their candidates."""
    phrases, tuning, inside = material.phrases, material.tuning, subjects.texts[:, None]
    size, hits = inside.sum(axis=2), inside @ material.copies
    holds = found.holds[rows] & inside  # [subject, place, text]
    held, said = holds.sum(axis=2), (found.worded[rows] & inside).sum(axis=2) / size
    near = np.einsum("spt,st->sp", found.near[rows], subjects.texts) / size
    merit = np.sqrt(phrases.form[subjects.shortlists] * tuning.bland ** found.bland[rows]) * np.maximum(near, 1e-3)
    merit *= held * (held - 0.5) / phrases.holders[subjects.shortlists]

    allowed = (held > 1) | (size <= FEWEST_TEXTS)  # a few can be alike in meaning alone
    if material.hits >= tuning.short_list:
        allowed &= said >= _needed(subjects, material)[:, None]
        allowed &= hits <= tuning.nearly_all * material.hits  # such a topic would narrow nothing
    if _is_few(material.corpus.size, tuning):  # few texts join by chance, so those that lack the label must be near it
        allowed &= (2 * said > 1) | ((found.near[rows] * (inside & ~holds)).sum(axis=2) >= 0)
    # If half says one thing and half something unrelated, they are two subjects, and neither label fits the whole.
    counts, meanings = holds.astype(np.float32), found.vectors[rows]
    unrelated = 2 * meanings @ meanings.transpose(0, 2, 1) < tuning.same_meaning * EXACT**2
    is_half = (held > 1) & (held >= tuning.largest * size)
    has_other_half = ((counts @ counts.transpose(0, 2, 1) == 0) & unrelated & is_half[:, None]).any(axis=2)
    allowed &= ~has_other_half | (found.kind[rows] == FIGURE)  # a figure takes only its holders anyway
    allowed |= hits >= 2 * size  # many copies of a few texts are a topic, whatever their label
    result: Floats = merit * (allowed & (subjects.shortlists >= 0))
    return result


def _needed(subjects: Subjects, material: Material) -> Floats:
    """The share of each subject's texts that must say its label. Above 1, the subject is split into phrases' topics.

    Little can be asked of short texts, of the unlike hits of an ambiguous search, or of a subject that stands far
    apart. But among long texts that are all alike, a subject is only one way to cut them, and its label is a filter.
    """
    tuning, corpus, similarity = material.tuning, material.corpus, material.similarity
    words = np.count_nonzero(corpus.role == WORD) / corpus.size
    alike = max(0.0, float(similarity.cohesion(similarity.readable[None])[0][0]))
    needed: Floats = tuning.whole_needed * words * alike**tuning.whole_alike * (1 - subjects.apart) ** 2
    return needed**2  # so that most lists fall clearly on one side


@kernel
def _shortlists(phrase: Ints, bounds: Ints, worth: Floats, subjects: Flags) -> Ints:
    """By a phrase's `worth` times the square of its holders in the subject. `bounds` cuts `phrase` into texts."""
    best, merit = np.full((len(subjects), SHORTLIST + 1), -1, np.int32), np.zeros((len(subjects), SHORTLIST + 1))
    held, last_holder = np.zeros(len(worth), np.int32), np.full(len(worth), -1, np.int32)
    for s, subject in enumerate(subjects):
        texts = np.flatnonzero(subject)
        for text in texts:
            for p in phrase[bounds[text] : bounds[text + 1]]:
                held[p], last_holder[p] = held[p] + (last_holder[p] != text), text
        for text in texts:
            for p in phrase[bounds[text] : bounds[text + 1]]:
                value, place = worth[p] * held[p] * (held[p] - 0.5), SHORTLIST  # what two share is often chance
                held[p], last_holder[p] = 0, -1
                while place and merit[s, place - 1] < value:
                    best[s, place], merit[s, place], place = best[s, place - 1], merit[s, place - 1], place - 1
                best[s, place], merit[s, place] = p, value
    return best[:, :SHORTLIST]
