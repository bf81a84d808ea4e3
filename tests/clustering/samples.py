"""Made-up hits whose right groups are known by construction."""

import random
from collections.abc import Iterator, Sequence

from clustering import Hit, Result, Topic

SUBJECTS = {
    "descaling": ("Descaling", "vinegar limescale soak rinse citric acid mineral deposits scrub overnight"),
    "drums": ("Orchestra drums", "timpani percussion mallet symphony rhythm tuning concert pedal brass conductor"),
    "geology": ("Glacial lake", "glacier sediment moraine meltwater basin gravel erosion valley landform ice"),
    "fitness": ("Workout", "squat swing muscle gym strength exercise repetitions trainer posture cardio"),
}


def about(subject: str, count: int, seed: int = 0) -> list[Hit]:
    """Distinct hits for the query "kettle" that all have the subject's name and a few of its words."""
    name, vocabulary = SUBJECTS[subject]
    rng, words = random.Random(f"{subject}{seed}"), vocabulary.split()
    hits: dict[Hit, None] = {}
    while len(hits) < count:
        a, b, c, d, e = rng.sample(words, 5)
        hits[Hit(f"{name}: {a}", f"The kettle, the {b} and some {c}. More on {d} or {e}.")] = None
    return list(hits)


def mixture(**counts: int) -> tuple[list[Hit], list[set[int]]]:
    """Hits on several subjects, and the positions of each subject's."""
    hits: list[Hit] = []
    groups = []
    for subject, count in counts.items():
        groups.append(set(range(len(hits), len(hits) + count)))
        hits += about(subject, count)
    return hits, groups


def every_topic(topics: Sequence[Topic]) -> Iterator[Topic]:
    for topic in topics:
        yield topic
        yield from every_topic(topic.topics)


def labels(result: Result) -> list[str]:
    return [topic.label for topic in every_topic(result.topics)]


def member_sets(result: Result) -> list[set[int]]:
    return [set(topic.members) for topic in result.topics]


def check_shape(result: Result, count: int) -> None:
    """What the library promises of every result."""
    keys = [label.casefold() for label in labels(result)]
    assert len(keys) == len(set(keys))
    assert all(key and key == key.strip() and key != "_other" and key.isprintable() for key in keys)
    assert list(result.other) == sorted(set(range(count)).difference(*member_sets(result)))
    assert (result.reason is None) == (result.status == "complete")
    _check_level(result.topics, set(range(count)), 1)


def _check_level(topics: Sequence[Topic], parent: set[int], level: int) -> None:
    sizes = [len(topic.members) for topic in topics]
    assert sizes == sorted(sizes, reverse=True)
    for topic in topics:
        assert level <= 3
        assert len(topic.members) > 1
        assert list(topic.members) == sorted(set(topic.members))
        assert set(topic.members) <= parent
        assert 0 <= topic.score <= 1
        _check_level(topic.topics, set(topic.members), level + 1)
