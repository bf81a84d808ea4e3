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


# One subject with eight parts, as a search for "pain" finds it in a medical library.
PARTS = {
    "back pain": "lumbar spine, disc herniation, sciatica, posture, physiotherapy, vertebrae",
    "chest pain": "angina, coronary arteries, infarction, electrocardiogram, ischemia, troponin",
    "postoperative pain": "surgery, incision, recovery room, anaesthesia, wound, operation",
    "migraine": "headache, aura, triptans, nausea, photophobia, attacks",
    "arthritis": "joints, knee, cartilage, inflammation, stiffness, swelling",
    "cancer pain": "tumour, metastases, palliative care, oncology, hospice, radiotherapy",
    "neuropathy": "nerve, diabetes, numbness, gabapentin, tingling, feet",
    "childbirth": "labour, epidural, mothers, contractions, midwives, delivery",
}
_TITLES = ["{} and {}", "A study of {}, with notes on {}", "Managing {}: the role of {}", "{}, {} and outcomes"]
_FILLERS = [
    "The patients described their pain.",
    "We examined the records of patients with pain.",
    "Pain was significantly worse in older patients.",
    "The results suggest that pain is overlooked.",
    "Doctors should assess the pain and create a plan.",
    "The results were compared with those of a control group.",
]


def medical(each: int = 12, seed: int = 0) -> tuple[list[Hit], dict[str, set[int]]]:
    """Hits on the parts of one subject, with words of the genre all over, and the positions of each part's."""
    rng, hits, parts = random.Random(seed), [], {}
    for name, related in PARTS.items():
        parts[name] = set(range(len(hits), len(hits) + each))
        for _ in range(each):
            a, b, c, d = rng.sample(related.split(", "), 4)
            first, second = rng.sample(_FILLERS, 2)
            snippet = f"{first} In {rng.randrange(20, 900)} patients with {name} we studied {b}, {c} and {d}. {second}"
            hits.append(Hit(rng.choice(_TITLES).format(name, a).capitalize(), snippet))
    return hits, parts
