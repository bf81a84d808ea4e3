"""Keys of `_topics.all` under analyzers whose words are not the library's."""

from itertools import cycle

import pytest

from tests.clustering.test_labels import ENGLISH, SUBJECTS
from tests.support import corpus
from tests.support.all_matches import counted_and_clicked, many_documents

EVERYTHING = {"match_all": {}}
EDGE = {
    "analyzer": {"edge": {"tokenizer": "edge", "filter": ["lowercase"]}},
    "tokenizer": {"edge": {"type": "edge_ngram", "min_gram": 2, "max_gram": 20, "token_chars": ["letter"]}},
}


@pytest.fixture
def keys(sidecar, cluster):
    def offered(kinds, field=None, **settings):
        """`kinds` has how many documents say each text. Each also gets a word of its own."""
        texts = [text for text, count in kinds.items() for _ in range(count)]
        own = (a + b + "qx" for a in "bcdfghjklmnp" for b in "rstvwzbcdfgh")
        docs = {str(n): {"body": f"{text}. {word}"} for n, (text, word) in enumerate(zip(texts, cycle(own)))}
        mappings = {"properties": {"body": {"type": "text", **(field or {})}}}
        with corpus.indexed(cluster, docs, mappings, **settings) as index:
            return counted_and_clicked(sidecar, index, EVERYTHING)

    return offered


OTHERS = {"It is about the printer": 15, "This is my bicycle": 15, "What about the invoice": 15}


@pytest.mark.parametrize(
    ("word", "other"),
    [
        ("DOS", "What should I do"),
        ("organs", "This is our organization"),
        ("authors", "It is with the authority"),
        ("animation", "These are the animals"),
    ],
)
def test_no_key_mostly_selects_another_word_with_its_stem(keys, word, other):
    kinds = {f"It is about the {word}": 12, other: 20, **OTHERS}
    stemmed = keys(kinds, {"analyzer": "english"})
    assert "printer" in stemmed
    assert word not in stemmed
    assert keys(kinds)[word] == 12


def test_a_key_may_select_a_word_of_the_same_meaning(keys):
    found = keys({"It is an infection": 14, "They were infected": 14, **OTHERS}, {"analyzer": "english"})
    assert found["infection"] == 28


FRENCH = {"C'est pour l'imprimante": 20, "Voici de l'encre": 20, "Il est dans le papier": 20}
KOREAN = {"배터리가 없습니다": 20, "브레이크를 주세요": 20, "타이어는 어디입니까": 20}


@pytest.mark.parametrize(
    ("kinds", "analyzer", "expected"),
    [
        (FRENCH, "standard", {"l'imprimante", "l'encre", "papier"}),
        (FRENCH, "french", {"imprimante", "encre", "papier"}),
        (KOREAN, "standard", {"배터리가", "브레이크를", "타이어는"}),
    ],
)
def test_a_key_is_spelled_so_that_the_index_finds_it(keys, kinds, analyzer, expected):
    assert keys(kinds, {"analyzer": analyzer}) == dict.fromkeys(expected, 20)


@pytest.mark.parametrize(("analyzer", "key", "count"), [("russian", "Сирия", 24), ("standard", "Сирии", 18)])
def test_the_base_form_is_the_key_if_it_selects_about_as_many(keys, analyzer, key, count):
    kinds = {"Это было в Сирии": 18, "Это была Сирия": 6, "Это был футбол": 20, "Это была погода": 20}
    assert keys(kinds, {"analyzer": analyzer})[key] == count


def test_single_words_are_offered_where_no_phrase_can_match(keys):
    kinds = {"It is a laser printer": 20, "This is my mountain bicycle": 20, "What about the overdue invoice": 20}
    found = keys(kinds, {"analyzer": "edge", "search_analyzer": "standard"}, analysis=EDGE)
    assert all(any(key in text.split() for key in found) for text in kinds), found


def test_fields_of_peoples_names_give_no_key(sidecar, cluster):
    people = cycle(["Maria Lopez", "Tom Baker", "Priya Nair", "Ole", "Chen Wei"])
    docs = {str(n): {"body": text, "assignee": next(people), "sender": next(people)} for n, text in enumerate(ENGLISH)}
    mappings = {"properties": {name: {"type": "text"} for name in ("body", "assignee", "sender")}}
    with corpus.indexed(cluster, docs, mappings) as index:
        assert counted_and_clicked(sidecar, index, EVERYTHING) == dict.fromkeys(SUBJECTS, 6)


def test_both_kinds_of_log_line_have_a_key_and_no_time_has(sidecar, cluster):
    kinds = {"Failed password for user u{} from 10.0.0.7": 451, "Backup job {} failed: disk quota exceeded": 255}
    lines = [kind.format(n) for kind, count in kinds.items() for n in range(count)]
    docs = {str(n): {"body": f"2026-12-27T00:{n % 60:02}:09.{n:03}Z {line}"} for n, line in enumerate(lines)}
    with corpus.indexed(cluster, docs) as index:
        found = counted_and_clicked(sidecar, index, {"match": {"body": "failed"}})
    assert set(found.values()) == {451, 255}
    assert all(any(key in kind for kind in kinds) for key in found)


def test_no_key_selects_the_other_compounds_of_its_parts(keys):
    analysis = {
        "filter": {"parts": {"type": "dictionary_decompounder", "word_list": ["kinder", "sitz", "helm"]}},
        "analyzer": {"parts": {"tokenizer": "standard", "filter": ["lowercase", "parts"]}},
    }
    kinds = {
        "Das ist ein Kindersitz": 20,
        "Wo ist der Kinderhelm": 15,
        "Das ist die Klingel": 20,
        "Wo ist der Sattel": 20,
    }
    assert keys(kinds, {"analyzer": "parts"}, analysis=analysis) == {"Klingel": 20, "Sattel": 20}
    assert keys(kinds)["Kinderhelm"] == 15


def test_no_key_selects_a_stop_word_that_differs_only_by_its_accent(keys):
    kinds = {"Eles estão no Irã": 12, "Ele irá para o estádio": 25, "Ela não está no mercado": 20}
    found = keys(kinds, {"analyzer": "brazilian"})
    assert ("Irã" in found, "mercado" in found) == (False, True)
    assert keys(kinds)["Irã"] == 12


def test_a_subject_may_be_a_synonym_of_a_phrase_with_a_stop_word(keys):
    analysis = {
        "filter": {"same": {"type": "synonym_graph", "synonyms": ["out of office, vacation", "terms of service, tos"]}},
        "analyzer": {"wide": {"tokenizer": "standard", "filter": ["lowercase", "same", "stop"]}},
    }
    kinds = {"It is about the vacation": 20, **OTHERS}
    assert keys(kinds, {"analyzer": "stop", "search_analyzer": "wide"}, analysis=analysis)["vacation"] == 20


def test_korean_nouns_with_many_particles_give_keys_or_a_reason(sidecar, cluster):
    ends = ["가 없습니다", "를 주세요", "는 어디입니까", "에 문제가 있어요", "도 필요합니다", "의 가격은 얼마입니까"]
    texts = [f"{noun}{end} {n}" for noun in ("배터리", "브레이크", "타이어") for end in ends for n in range(3)]
    with corpus.indexed(cluster, {str(n): {"body": text} for n, text in enumerate(texts)}) as index:
        found = counted_and_clicked(sidecar, index, EVERYTHING)
    assert all(any(key.startswith(noun) for key in found) for noun in ("배터리", "브레이크", "타이어")), found


@pytest.mark.parametrize("field", ["_topics.all", "_topics"])
def test_a_stop_word_that_changes_no_match_changes_no_key(sidecar, cluster, field):
    text = {"type": "text", "analyzer": "english"}
    with corpus.indexed(cluster, many_documents(), {"properties": {"title": text, "body": text}}) as index:
        facet = {"aggs": {"t": {"terms": {"field": field}}}}
        queries = ({"multi_match": {"query": words, "fields": ["title", "body"]}} for words in ("jaguar", "the jaguar"))
        one, other = (sidecar.json(f"/{index}/_search", {"query": query, **facet})["aggregations"] for query in queries)
    assert one == other
    assert len(one["t"]["buckets"]) >= 3
    assert 0.5 < one["t"]["meta"]["topics"]["confidence"] <= 1


def test_the_papers_algorithm_gets_the_rankers_keys(sidecar, big):
    assert (
        counted_and_clicked(sidecar, big, params="topics.algorithm=ants-2007")
        == counted_and_clicked(sidecar, big)
        != {}
    )
