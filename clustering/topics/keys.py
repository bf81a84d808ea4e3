"""Labels for a caller who selects by the phrase itself, so that only its holders count."""

import numpy as np

from clustering.topics import candidates, choosing
from clustering.topics.choosing import NO_PARENT
from clustering.topics.facet import LARGEST_PART, SHORT_LIST, TOPICS, Material
from clustering.topics.phrases import FIRST, LAST
from clustering.topics.spelling import Speller


def choose(material: Material, count: int) -> list[str]:
    corpus, phrases, copies, tuning = material.corpus, material.phrases, material.copies, material.tuning
    hits = int(copies.sum())
    chosen = np.sort(
        candidates.commonest(phrases, copies, 2 if hits < SHORT_LIST else max(3, hits // 100), LARGEST_PART * hits)
    )
    gists, heaps = material.similarity.gists, material.division.heaps
    found = candidates.describe(chosen, phrases, corpus, material.model, gists, heaps, material.profile, tuning)
    worth = found.merit * np.log2(hits / (found.holds @ copies)) ** tuning.narrowing
    worth[(found.merit < tuning.least_merit * found.merit.max(initial=0)) | (found.bland > tuning.blandest_key)] = 0
    if material.names:
        spans = phrases.occurrences[[FIRST, LAST]][:, phrases.example[chosen]].T.tolist()
        worth[[material.names.covers(*span) for span in spans]] = 0

    # A choice ends where one more label would draw clicks from better ones. Too few for a facet get the next best.
    rows = more = choosing.choose(found, found.holds, worth, copies, [], NO_PARENT, count, tuning)
    while more and len(rows) < min(count, TOPICS):
        worth[more] = 0
        more = choosing.choose(
            found, found.holds, worth, copies, rows, NO_PARENT, min(count, TOPICS) - len(rows), tuning
        )
        rows = rows + more
    speller, everything = Speller(corpus, material.names.labels), np.ones(len(copies), bool)
    labels = [speller.take(phrases.spans(chosen[row], everything)) for row in rows]
    return [*material.names.offered(material.all_copies), *filter(None, labels)]
