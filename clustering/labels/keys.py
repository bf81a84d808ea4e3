"""Labels for a caller who selects by the phrase itself, so that only its holders count."""

import numpy as np

from clustering.compiled import Ints
from clustering.labels import ranker, selector
from clustering.labels.ranking import Ranking
from clustering.labels.spelling import Speller
from clustering.values import Key


def choose(ranking: Ranking, copies: Ints, count: int) -> list[Key]:
    """The vocabulary's names, and then up to `count` phrases, best first. `copies` is how many hits have each text."""
    evidence, tuning = ranking.evidence, ranking.tuning.for_keys
    names = [Key(name, 1.0) for name in ranking.names.offered(copies)]
    if not evidence.candidates.size:
        return names
    is_supported = evidence.candidates.over_holders(ranking.support) >= ranking.fewest - 1e-6
    narrows = evidence.document_frequency <= tuning.largest_key * evidence.corpus.size
    # Where the hits share only a handful of phrases, those are what they are about, though they may be plain words.
    is_handful = np.count_nonzero(is_supported) <= tuning.short_list
    rows = np.flatnonzero(
        ranking.passes(tuning.least_plain_score if is_handful else tuning.least_score)
        & ranking.is_allowed
        & is_supported
        & narrows
    )
    order = selector.choose(
        ranking.scores[rows],
        ranking.wording(rows),
        evidence.holds[rows],
        ranking.text_worth,
        count,
        tuning.keys_base,
        tuning,
    )

    speller, chosen = Speller(evidence.corpus, ranking.names.labels), rows[order]
    labels = [speller.take(evidence.candidates.spans(row)) for row in chosen]
    chances = ranker.load().chance(ranking.scores[chosen]).tolist()
    return names + [Key(label, chance) for label, chance in zip(labels, chances, strict=True) if label]
