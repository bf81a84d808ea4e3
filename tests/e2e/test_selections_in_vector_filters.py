"""A selection in the `filter` of a vector query over nested chunks, and in places that cannot take one."""

import pytest

from tests.support.all_matches import ALL, key
from tests.support.searches import error_of, groups, ids, topic
from tests.support.vectors import Dialect, near

TITLES = ("Bypass surgery for the heart", "Pruning roses in the garden")
CHUNKS = ("Ask a doctor first.", "Wait until spring.", "Nothing more.")


@pytest.fixture(scope="module")
def dialect(kind):
    return Dialect(kind.has("elasticsearch"))


@pytest.fixture(scope="module")
def chunked(cluster, dialect):
    documents = {}
    for number in range(24):
        title, chunk = TITLES[number % 2], CHUNKS[number % 3]
        chunks = [{"text": chunk, "vector": near("heart", number)}, {"text": "End.", "vector": near("garden", number)}]
        real = [phrase for phrase in ("bypass surgery", "doctor") if phrase in f"{title} {chunk}".lower()]
        documents[str(number)] = {"title": title, "chunks": chunks, "real": real}
    nested = {"type": "nested", "properties": {"text": {"type": "text"}, "vector": dialect.mapping}}
    properties = {"title": {"type": "text"}, "real": {"type": "keyword"}, "chunks": nested}
    with dialect.indexed(cluster, documents, properties) as index:
        yield index


def nearest(dialect, k=5, **options):
    knn = dialect.knn(near("heart"), k, "chunks.vector", **options)
    return {"query": {"nested": {"path": "chunks", "query": knn}}, "size": 100}


@pytest.mark.needs("vectors")
@pytest.mark.parametrize(
    ("text", "params"),
    [("bypass surgery", "?topics.fields=title"), pytest.param("doctor", "", marks=pytest.mark.needs("opensearch-knn"))],
)
@pytest.mark.parametrize("occur", ["filter", "must_not"])
def test_a_key_finds_the_neighbours_that_a_real_field_finds(sidecar, cluster, dialect, chunked, text, params, occur):
    ours = sidecar.json(f"/{chunked}/_search{params}", nearest(dialect, filter={"bool": {occur: key(text)}}))
    real = cluster.json(f"/{chunked}/_search", nearest(dialect, filter={"bool": {occur: {"term": {"real": text}}}}))
    assert ids(ours) == ids(real)
    assert len(ids(ours)) == 5


@pytest.mark.needs("vectors")
def test_a_topic_of_the_top_hits_finds_its_hits(sidecar, dialect, chunked):
    path = f"/{chunked}/_search?topics=true&topics.fields=title"
    label, hits = next(iter(groups(sidecar.json(path, nearest(dialect, 24))).items()))
    assert set(ids(sidecar.json(path, nearest(dialect, 24, filter=topic(label))))) == hits


@pytest.mark.needs("elasticsearch-8")
def test_elasticsearch_can_select_on_nested_text_only_beside_the_query(sidecar, dialect, chunked):
    status, reason = error_of(sidecar.post(f"/{chunked}/_search", nearest(dialect, filter=key("doctor"))))
    assert status == 400
    assert all(f"[{name}]" in reason for name in (ALL, "nested", "post_filter"))
    top_level = dialect.knn(near("heart"), 24, "chunks.vector", filter=key("doctor"))
    assert len(ids(sidecar.json(f"/{chunked}/_search", top_level))) == 8


@pytest.mark.parametrize("field", ["_topics", ALL])
@pytest.mark.parametrize("place", ["nested", "has_child", "retriever"])
def test_a_refusal_names_the_field_the_place_and_the_cure(sidecar, field, place):
    click = {"term": {field: "doctor"}}
    body = {"query": {place: {"query": click}}}
    if place == "retriever":
        body = {"retriever": {"rrf": {"retrievers": [{"standard": {"filter": click}}, {"standard": {}}]}}}
    status, reason = error_of(sidecar.post("/absent/_search", body))
    assert (status, reason.partition(". ")[0]) == (400, f"[{field}] cannot be used in this [term] inside [{place}]")
    assert "[post_filter]" in reason
