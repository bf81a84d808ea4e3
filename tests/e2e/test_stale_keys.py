"""A key of `_topics` that is no longer a topic is matched with the same model and settings as the topics are found."""

import pytest

from clustering import loading
from sidecar.config.settings import Settings
from sidecar.server.app import create_app
from tests.clustering.test_model_layouts import write
from tests.support import corpus
from tests.support.searches import ids, selecting

DOCUMENTS = corpus.documents()
UKULELE = {id_ for id_, one in DOCUMENTS.items() if "ukulele" in one["title"]}


@pytest.fixture
def selected(cluster, web):
    def select(key, index=web, **settings):
        client = create_app(Settings(upstream=cluster.url, budget=30, **settings)).test_client()
        return set(ids(client.post(f"/{index}/_search", json=selecting(key)).json))

    return select


def test_stop_words_are_left_out_of_the_key(selected):
    assert selected("Acme ukulele") == set()
    assert selected("Acme ukulele", stop_words=["acme"]) == UKULELE


def test_a_name_of_the_vocabulary_with_too_few_hits_selects_its_phrases(selected):
    assert selected("Music") == set()
    assert selected("Music", vocabulary={"Music": ["ukuleles"]}) == UKULELE


def test_the_key_is_stemmed_in_the_configured_language(selected, cluster):
    with corpus.indexed(cluster, {"1": {"title": "Jaguar Katze"}, "2": {"title": "Jaguar Motor"}}) as index:
        assert selected("Katzen", index, language="en") == set()
        assert selected("Katzen", index, language="de") == {"1"}


def test_no_other_model_than_the_configured_one_is_used(selected, tmp_path, monkeypatch):
    write(tmp_path, "embeddings")
    used, prepare = [], loading.prepare
    monkeypatch.setattr(loading, "prepare", lambda algorithm, model: used.append(model) or prepare(algorithm, model))
    assert selected("ukuleles", model=str(tmp_path)) == UKULELE
    assert used[-2:] == [str(tmp_path)] * 2  # to cluster, and to match
