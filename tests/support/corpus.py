"""Made-up documents about three kinds of jaguar, and a way to index them."""

import contextlib
import itertools
import random

from opensearchpy import OpenSearch, helpers

# Each subject: its name, the things that its titles speak of, and the phrases that its texts are made of.
SUBJECTS = {
    "cars": (
        "Jaguar cars",
        ["dealer prices", "sedan review", "coupe road test", "engine parts", "luxury saloon"],
        ["a V8 engine and an automatic gearbox", "leather seats for the driver", "used cars at the dealer",
         "the luxury sedan on the road", "brakes, tyres and wheels", "horsepower and fuel economy"],
    ),
    "cats": (
        "Jaguar big cat",
        ["rainforest habitat", "hunting prey", "wildlife facts", "cubs at the zoo", "species conservation"],
        ["a wild predator of the Amazon rainforest", "spotted fur and strong jaws", "the big cat hunts deer",
         "an endangered species of animal", "habitat in the jungle", "cubs raised in the wild"],
    ),
    "mac": (
        "Jaguar Mac OS X",
        ["software update", "install guide", "Apple release", "printer drivers", "system requirements"],
        ["the Apple operating system", "install the software from disk", "Mac OS X on an iMac computer",
         "the Finder and desktop applications", "a kernel security patch", "download the system update"],
    ),
}  # fmt: skip

MAPPINGS = {
    "properties": {
        "title": {"type": "text"},
        "body": {"type": "text"},
        "subject": {"type": "keyword"},
        "colour": {"type": "keyword"},
        "price": {"type": "integer"},
    }
}

_NUMBERS = itertools.count()


def documents(cars=30, cats=24, mac=18):
    """By id. All match `jaguar`, except the last six, which match `kettle`."""
    chance = random.Random(7)
    found = []
    for subject, count in {"cars": cars, "cats": cats, "mac": mac}.items():
        name, things, phrases = SUBJECTS[subject]
        for thing in itertools.islice(itertools.cycle(things), count):
            body = f"About the jaguar: {'; '.join(chance.sample(phrases, 3))}."
            found.append({"title": f"{name}: {thing}", "body": body, "subject": subject})
    chance.shuffle(found)
    for odd in ("knitting pattern", "chess gambit", "ukulele chords"):
        found.append({"title": f"Jaguar {odd}", "body": f"The jaguar {odd}.", "subject": "stray"})
    found += [{"title": "Kettle", "body": f"A kettle of {n} litres.", "subject": "kettle"} for n in range(6)]
    colours = itertools.cycle(["red", "green", "blue"])
    return {str(n): {**one, "colour": next(colours), "price": n * 37 % 101} for n, one in enumerate(found, 1)}


@contextlib.contextmanager
def indexed(cluster, docs, mappings=MAPPINGS, prefix="test", **settings):
    """A new index of these documents. Yields its name."""
    client = OpenSearch(cluster.url, timeout=60)
    # The cluster salts `random_score` with the index's name, so a random name would give other samples in each run.
    name = next(one for number in _NUMBERS if not client.indices.exists(index=(one := f"{prefix}-{number:04}")))
    client.indices.create(index=name, body={"settings": {"number_of_replicas": 0, **settings}, "mappings": mappings})
    try:
        helpers.bulk(client, ({"_index": name, "_id": key, "_source": doc} for key, doc in docs.items()), refresh=True)
        yield name
    finally:
        client.indices.delete(index=name)
