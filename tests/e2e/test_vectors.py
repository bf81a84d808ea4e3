"""Vector searches, on OpenSearch's k-NN plugin and on Elasticsearch."""

import json
import subprocess

import pytest

from tests.support import corpus
from tests.support.all_matches import counted_and_clicked, facet
from tests.support.kettles import Worker, snippets
from tests.support.searches import JSON, counts, groups, ids, topic
from tests.support.sidecar import ANTFACETS
from tests.support.vectors import Dialect, near, with_vectors

pytestmark = pytest.mark.needs("vectors")

DOCUMENTS = with_vectors(corpus.documents(cars=150, cats=130, mac=120))


@pytest.fixture(scope="module")
def dialect(kind):
    return Dialect(kind.has("elasticsearch"))


@pytest.fixture(scope="module")
def jaguars(cluster, dialect):
    with dialect.indexed(cluster, DOCUMENTS) as index:
        yield index


def test_the_nearest_hits_are_clustered_on_the_start_of_each_text(sidecar, dialect, jaguars):
    reply = sidecar.json(f"/{jaguars}/_search?topics=true", {"query": dialect.knn(near("cats"), 60)})
    assert (reply["topics"]["status"], reply["topics"]["window"]) == ("complete", 60)
    assert {DOCUMENTS[hit]["subject"] for hits in groups(reply).values() for hit in hits} == {"cats"}


def test_the_keys_of_a_vector_search_count_what_their_clicks_find(sidecar, dialect, jaguars):
    assert len(counted_and_clicked(sidecar, jaguars, dialect.knn(near("cats"), 60))) >= 3


def test_a_selection_in_the_filter_is_rewritten_and_numbers_keep_their_spelling(gated, gate, dialect, jaguars):
    def search(**options):
        body = json.dumps({"query": dialect.knn(["X", 0, 0, 0], 60, **options), "size": 100}).replace('"X"', "1.10")
        return gated.post(f"/{jaguars}/_search?topics=true", body=body.encode(), headers=JSON).json()

    label, hits = next(iter(groups(search()).items()))
    assert set(ids(search(filter=topic(label)))) == hits
    with_a_vector = [record.body for record in gate.seen if b"knn" in record.body]
    assert all(b"[1.10," in body and b"_topics" not in body for body in with_a_vector)


HEART = [
    f"{start} {end}."
    for start in ("High blood pressure strains the heart", "A pacemaker steadies the heartbeat", "Bypass surgery mends")
    for end in ("in old age", "after a stroke", "at any clinic", "for most patients", "within weeks", "says a doctor")
]
GARDEN = [
    f"Mulch the {plant} in the garden before the frost."
    for plant in ("roses", "beans", "pears", "ferns", "leeks", "figs")
]


@pytest.fixture(scope="module")
def chunked(cluster, dialect):
    """Each document has six chunks on gardens, and then one on the heart."""
    documents = {}
    for number, sentence in enumerate(HEART):
        chunks = [{"text": text, "vector": near("garden", f"{number}{text}")} for text in GARDEN]
        documents[str(number)] = {"chunks": [*chunks, {"text": sentence, "vector": near("heart", number)}]}
    properties = {"chunks": {"type": "nested", "properties": {"text": {"type": "text"}, "vector": dialect.mapping}}}
    with dialect.indexed(cluster, documents, properties) as index:
        yield index


def in_chunks(query):
    return {"query": {"nested": {"path": "chunks", "query": query, "score_mode": "max"}}}


def by_script(vector, field="vector", *, is_painless=False):
    script = {
        "lang": "knn",
        "source": "knn_score",
        "params": {"field": field, "query_value": vector, "space_type": "l2"},
    }
    if is_painless:
        script = {"source": f"1.0 + cosineSimilarity(params.near, doc['{field}'])", "params": {"near": vector}}
    return {"script_score": {"query": {"match_all": {}}, "script": script}}


@pytest.mark.parametrize("way", ["auto", "highlighter"])
@pytest.mark.parametrize(
    "shape",
    [
        "nested",
        "nested in a bool",
        pytest.param("script", marks=pytest.mark.needs("opensearch-knn")),
        pytest.param("top-level", marks=pytest.mark.needs("elasticsearch-8")),
        pytest.param("retriever", marks=pytest.mark.needs("elasticsearch-8")),
    ],
)
def test_the_chunk_that_matched_is_read(cluster, dialect, chunked, shape, way):
    knn = dialect.knn(near("heart"), len(HEART), "chunks.vector")
    body = {
        "nested": in_chunks(knn),
        "nested in a bool": {"query": {"bool": {"should": [in_chunks(knn)["query"]]}}},
        "script": in_chunks(by_script(near("heart"), "chunks.vector")),
        "top-level": {"knn": {**knn["knn"], "inner_hits": {}}},
        "retriever": {"retriever": {"knn": {**knn["knn"], "num_candidates": 50}}},
    }[shape]
    fetched = Worker(cluster, snippets=way).fetch(chunked, body)
    assert (snippets(fetched), fetched.gap) == ({str(number): one for number, one in enumerate(HEART)}, None)


@pytest.mark.needs("opensearch-knn")
@pytest.mark.parametrize("is_painless", [False, True])
@pytest.mark.parametrize("subject", ["cats", "mac"])
def test_a_script_over_all_documents_has_the_keys_of_the_nearest(sidecar, jaguars, subject, is_painless):
    keys = counted_and_clicked(sidecar, jaguars, by_script(near(subject), is_painless=is_painless))
    nearest = " ".join(f"{one['title']} {one['body']}" for one in DOCUMENTS.values() if one["subject"] == subject)
    assert len(keys) >= 3
    assert [text for text in keys if text.lower() not in nearest.lower()] == []


def test_no_topic_comes_from_a_chunk_that_did_not_match(sidecar, dialect, chunked):
    body = in_chunks(dialect.knn(near("heart"), len(HEART), "chunks.vector"))
    labels = [*groups(sidecar.json(f"/{chunked}/_search?topics=true", body))]
    keys = [*counts(facet(sidecar, chunked, body["query"]))]
    assert labels
    assert keys
    assert all(label.lower().split()[0][:4] in " ".join(HEART).lower() for label in (*labels, *keys))


@pytest.mark.needs("main-endpoint")
def test_check_takes_a_vector_search_as_it_is(cluster, dialect, jaguars, tmp_path):
    body = tmp_path / "search.json"
    body.write_text(json.dumps({"query": dialect.knn(near("cats"), 60)}))
    flags = ["--upstream", cluster.url, "--index", jaguars, "--body", body, "--budget", "30"]
    done = subprocess.run([*ANTFACETS, "check", *flags], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "a window of 60" in done.stdout
    assert "picked; set it with --query" not in done.stdout
