"""Labels for the subjects that the algorithm found, and which of those stay whole: the car and the cat do."""

from typing import NamedTuple

import numpy as np

from clustering.algorithms.division import FEWEST_TEXTS, Division
from clustering.compiled import Flags, Floats, Ints
from clustering.labels.ranking import Ranking
from clustering.labels.spelling import Speller
from clustering.text.lexicon import WORD
from clustering.topics import members
from clustering.topics.drafts import Pick
from clustering.topics.nearness import FIGURE, Finalists
from clustering.tuning import Tuning
from clustering.vectors.embeddings import EXACT

# These bound the time for a long list.
MOST = 40
SHORTLIST = 8


class Subjects(NamedTuple):
    """Largest first."""

    texts: Flags  # [subject, text]
    hits: Ints  # how many each has
    needed: Floats  # the share of its texts that must say its label
    shortlists: Ints  # [subject, place]: the candidates that best tell it from the rest, padded with -1


def may_name_alone(copies: Ints, tuning: Tuning) -> Flags:
    """The texts whose own phrase can label a subject: those that several hits have, and all of a few dozen."""
    return (copies > 1) | _is_few(len(copies), tuning)


def find(ranking: Ranking, division: Division, copies: Ints) -> Subjects:
    """The subjects that may stay whole. A text that several hits have is one too: the algorithms see it once."""
    evidence = ranking.evidence
    alone = np.flatnonzero((copies > 1) & ~division.subjects.any(axis=0))
    texts = np.concatenate((division.subjects, alone[:, None] == np.arange(len(copies))))
    apart, hits = np.concatenate((division.apart, np.ones(len(alone)))), texts @ copies
    is_about_the_search = 2 * (texts & (ranking.support > 0)).sum(axis=1) > texts.sum(axis=1)
    order = np.argsort(-hits, kind="stable")
    order = order[is_about_the_search[order]][:MOST]
    are_copies = hits >= 2 * texts.sum(axis=1)  # of a few texts, which is a topic whatever they say
    needed = _needed(apart[order], ranking) * ~are_copies[order]
    order, needed = order[needed <= 1], needed[needed <= 1]

    held = texts[order].astype(np.float32) @ evidence.holds.T.astype(np.float32)
    fit = _fit(ranking.scores * ranking.passes(ranking.tuning.least_subject_score), held, evidence.document_frequency)
    shortlists = np.argsort(-fit, axis=1, kind="stable")[:, :SHORTLIST]
    shortlists[np.take_along_axis(fit, shortlists, axis=1) <= 0] = -1
    return Subjects(texts[order], hits[order], needed, shortlists)


def label(subjects: Subjects, rows: Ints, finalists: Finalists, ranking: Ranking, speller: Speller) -> list[Pick]:
    """The subjects that stay whole. `rows` are the shortlists as places among the finalists."""
    fit = _label_fit(subjects, rows, finalists, ranking)
    in_any, whole = np.asarray(subjects.texts.any(axis=0)), []
    best_first = np.take_along_axis(rows, np.argsort(-fit, axis=1, kind="stable"), axis=1).tolist()
    for subject, its_rows, allowed in zip(subjects.texts, best_first, np.count_nonzero(fit, axis=1), strict=True):
        for row in its_rows[:allowed]:
            spans = finalists.candidates.spans(row, subject)
            if ranking.names.replace(spans):
                break
            if not finalists.is_allowed[row]:
                continue
            texts = members.of_subject(subject, in_any, finalists, row, spans, ranking.evidence.corpus, ranking.tuning)
            is_several = np.count_nonzero(texts) > 1 or np.count_nonzero(subject) == 1
            if is_several and (name := speller.take(spans)):
                whole.append(Pick(name, row, texts, finalists.scores[row]))
                break
    return whole


def _is_few(texts: int, tuning: Tuning) -> bool:
    return texts < 3 * tuning.short_list


def _fit(scores: Floats, held: Floats, holders: Floats) -> Floats:
    """How well a candidate names a subject, of whose texts so many hold it. What only two share is often chance."""
    fit: Floats = scores * held * (held - 0.5) / holders
    return fit


def _label_fit(subjects: Subjects, rows: Ints, finalists: Finalists, ranking: Ranking) -> Floats:
    """[subject, place]: how well each shortlisted candidate would name it, or 0 if it may not."""
    tuning, corpus, inside = ranking.tuning, ranking.evidence.corpus, subjects.texts[:, None]
    size, hits = inside.sum(axis=2), subjects.hits[:, None]
    holds = finalists.holds[rows] & inside  # [subject, place, text]
    held, said = holds.sum(axis=2), (finalists.has_words[rows] & inside).sum(axis=2) / size
    near = np.einsum("spt,st->sp", finalists.near[rows], subjects.texts) / size
    fit = _fit(finalists.scores[rows], held, finalists.holds.sum(axis=1)[rows]) * np.maximum(near, 1e-3)

    allowed = (held > 1) | (size <= FEWEST_TEXTS)  # a few can be alike in meaning alone
    allowed &= said >= subjects.needed[:, None]
    if corpus.size >= tuning.short_list:
        allowed &= size <= tuning.largest_key * corpus.size  # such a topic would narrow nothing
    if _is_few(corpus.size, tuning):  # few texts join by chance, so those that lack the label must be near it
        allowed &= (2 * said > 1) | ((finalists.near[rows] * (inside & ~holds)).sum(axis=2) >= 0)
    is_figure = finalists.kind[rows] == FIGURE  # which takes only its holders anyway
    allowed &= is_figure | ~_has_other_half(holds, finalists.wording.vectors[rows], size, tuning)
    allowed |= hits >= 2 * size  # many copies of a few texts are a topic
    result: Floats = fit * (allowed & (subjects.shortlists >= 0))
    return result


def _has_other_half(holds: Flags, meanings: Floats, size: Ints, tuning: Tuning) -> Flags:
    """[subject, place]: half of the subject says something unrelated instead, so it is really two subjects."""
    counts, held = holds.astype(np.float32), holds.sum(axis=2)
    are_unrelated = meanings @ meanings.transpose(0, 2, 1) < tuning.unrelated * EXACT**2
    are_disjoint = counts @ counts.transpose(0, 2, 1) == 0
    is_half = (held > 1) & (held >= tuning.half * size)
    return np.asarray((are_disjoint & are_unrelated & is_half[:, None]).any(axis=2))


def _needed(apart: Floats, ranking: Ranking) -> Floats:
    """The share of each subject's texts that must say its label. Above 1, the subject is split into phrases' topics.

    Little can be asked of short texts, of the unlike hits of an ambiguous search, or of a subject that stands far
    apart. But among long texts that are all alike, a subject is only one way to cut them, and its label is a filter.
    """
    tuning, corpus, similarity = ranking.tuning, ranking.evidence.corpus, ranking.evidence.similarity
    if corpus.size < tuning.short_list:
        return np.zeros(len(apart))
    words = np.count_nonzero(corpus.role == WORD) / corpus.size
    alike = max(0.0, float(similarity.cohesion(similarity.readable[None])[0][0]))
    needed: Floats = tuning.whole_needed * words * alike**tuning.whole_alike * (1 - apart) ** 2
    return needed**2  # so that most lists fall clearly on one side
