"""An index in which each subject has its own words, and whose `notes` and `customer` are for few to read."""

import itertools

from tests.support import corpus
from tests.support.all_matches import ALL
from tests.support.searches import NDJSON, lines

INDEX = "shop"
TEXT_FIELDS = ("title", "body", "notes", "customer")
QUERY = {"multi_match": {"query": "jaguar", "fields": list(TEXT_FIELDS)}}
LAST_WEEK = {"range": {"day": {"gte": 63}}}
SEARCH_PATH = f"/{INDEX}/_search"
BOTH_FACETS = {"top": {"terms": {"field": "_topics"}}, "all": {"terms": {"field": ALL}}}

_NOTES = ["supplier lawsuit pending", "confidential merger talks", "unpaid invoice dispute", "fraud inquiry opened"]
_CUSTOMERS = ["Harbour Logistics", "Meadow Bakery", "Summit Insurance", "Lantern Theatre", "Orchard Clinic"]
_EVENTS = {"cars": "airbag recall", "cats": "poachers arrested", "mac": "password leak"}


def _documents():
    found = list(corpus.documents(cars=200, cats=160, mac=120).values())
    for number, document in enumerate(found):
        document["day"] = number * 11 % 70
    for subject, event in _EVENTS.items():
        texts = {"title": event.capitalize(), "body": f"About the jaguar: the {event}."}
        found += [{**texts, "subject": subject, "colour": "red", "day": 63 + number % 7} for number in range(15)]
    for document, note, customer in zip(found, itertools.cycle(_NOTES), itertools.cycle(_CUSTOMERS)):
        document |= {"notes": f"About the jaguar: the {note}.", "customer": customer}
    for document in found[:30]:  # an event that shows only in the notes
        document |= {"notes": "About the jaguar: the whistleblower complaint.", "day": 65}
    return {str(number): document for number, document in enumerate(found)}


DOCUMENTS = _documents()


def create(admin):
    english = {"type": "text", "fields": {"english": {"type": "text", "analyzer": "english"}}}
    properties = {
        **corpus.MAPPINGS["properties"],
        **{name: {"type": "text"} for name in TEXT_FIELDS},
        "title": english,
        "day": {"type": "integer"},
        "reviews": {"type": "nested", "properties": {"text": {"type": "text"}}},
    }
    fill(admin, INDEX, properties, DOCUMENTS)
    admin.json("/shop-access/_doc/all?refresh=true", {"subjects": ["cats", "mac"]}, method="PUT")


def fill(admin, index, properties, documents):
    """Make the index anew."""
    admin.request("DELETE", f"/{index}")
    settings = {"number_of_shards": 2, "number_of_replicas": 0}
    admin.json(f"/{index}", {"settings": settings, "mappings": {"properties": properties}}, method="PUT")
    body = lines(*(line for key, one in documents.items() for line in ({"index": {"_id": key}}, one)))
    assert not admin.post(f"/{index}/_bulk?refresh=true", body=body, headers=NDJSON).json()["errors"]


def only(subject):
    """DLS for one subject."""
    return f'{{"term": {{"subject": "{subject}"}}}}'


BY_LOOKUP = '{"terms": {"subject": {"index": "shop-access", "id": "all", "path": "subjects"}}}'
