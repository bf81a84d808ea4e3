"""All that is known of a list before it is labelled."""

from dataclasses import dataclass
from functools import cached_property

from clustering.algorithms.division import Division
from clustering.compiled import Flags, Ints
from clustering.profile.telling import Table
from clustering.text.terms import Corpus
from clustering.topics.phrases import Phrases
from clustering.topics.vocabulary import FEWEST_HITS, Names
from clustering.tuning import Tuning
from clustering.vectors.embeddings import Model
from clustering.vectors.similarity import Similarity


@dataclass(frozen=True)
class Material:
    corpus: Corpus
    copies: Ints  # how many hits have each text. Weak hits name no topic, so they are not counted
    all_copies: Ints  # with the weak hits
    model: Model
    similarity: Similarity
    division: Division
    phrases: Phrases
    names: Names
    profile: Table | None
    tuning: Tuning

    @cached_property
    def hits(self) -> int:
        return int(self.copies.sum())

    @cached_property
    def fewest(self) -> int:
        """The hits that must say a phrase for it to be a topic: one in a hundred, and in a short list a pair.

        Where some hits are weak, the others are known to be about the search, and a pair of those is enough too.
        """
        is_few = self.hits < self.tuning.short_list * (1 if self.hits == self.all_copies.sum() else 2)
        return 2 if is_few else max(FEWEST_HITS, self.hits // 100)

    @cached_property
    def well_formed(self) -> Flags:
        """For each phrase, whether it looks enough like a name for something to be a label."""
        return self.phrases.form > self.tuning.grave_flaw * self.tuning.flaw
