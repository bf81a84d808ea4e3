"""Labels for a caller who selects by the phrase itself, so that only its holders count."""

import numpy as np

from clustering.topics import candidates, choosing
from clustering.topics.choosing import NO_PARENT
from clustering.topics.facet import TOPICS
from clustering.topics.material import Material
from clustering.topics.spelling import Speller


def choose(material: Material, count: int) -> list[str]:
    corpus, phrases, copies, tuning = material.corpus, material.phrases, material.copies, material.tuning
    chosen = candidates.commonest(material)
    if not len(chosen):
        return list(material.names.offered(material.all_copies))
    found = candidates.describe(chosen, material)
    worth = found.merit * (found.bland <= tuning.blandest_key)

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
