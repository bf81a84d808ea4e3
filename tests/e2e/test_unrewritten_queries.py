"""Queries that the cluster runs as they came: those in other formats than JSON, and an alias's filter.

There a virtual field would match nothing, so `must_not` on it would exclude nothing.
"""

from urllib.parse import quote

import pytest

from tests.support.all_matches import ALL, key
from tests.support.searches import error_of, topic


def cbor(field, text):
    """A search for all but the documents with this text in the field."""
    name, value = (bytes([0x60 + len(one)]) + one.encode() for one in (field, text))
    return b"\xa1equery\xa1dbool\xa1hmust_not\xa1dterm\xa1" + name + value


def smile(field, text):
    name, value = bytes([0x7F + len(field)]) + field.encode(), bytes([0x3F + len(text)]) + text.encode()
    return b":)\n\x00\xfa\x84query\xfa\x83bool\xfa\x87must_not\xfa\x83term\xfa" + name + value + b"\xfb" * 5


def yaml(field, text):
    return f"query: {{bool: {{must_not: {{term: {{{field}: {text}}}}}}}}}".encode()


FORMATS = pytest.mark.parametrize("write", [yaml, cbor, smile])


def sent(server, path, write, field, text="cars"):
    headers = {"Content-Type": f"application/{write.__name__}"}
    return server.post(f"{path}?format=json", body=write(field, text), headers=headers)


@FORMATS
@pytest.mark.parametrize("field", ["_topics", ALL])
def test_a_virtual_field_in_another_format_is_refused(gated, gate, web, write, field):
    for route in ("_search", "_count", "_msearch", "_explain/1", "_validate/query", "_search/template"):
        status, reason = error_of(sent(gated, f"/{web}/{route}", write, field))
        assert (status, "JSON" in reason) == (400, True)
    assert gate.seen == []


@FORMATS
@pytest.mark.parametrize(
    ("field", "text", "left"), [("subject", "cars", 51), ("hot_topics", "cars", 81), ("body", "candy wrapper", 81)]
)
def test_any_other_search_in_another_format_is_answered(sidecar, web, write, field, text, left):
    assert sent(sidecar, f"/{web}/_search", write, field, text).json()["hits"]["total"]["value"] == left


def test_yaml_is_screened_in_the_url_and_in_a_wrapper(sidecar, web):
    source = quote(yaml(ALL, "cars"))
    assert sidecar.get(f"/{web}/_search?source_content_type=application/yaml&source={source}").status == 400
    body = b"query: {wrapper: {query: eyJ0ZXJtIjp7Il90b3BpY3MiOiJhIn19}}"
    assert sidecar.post(f"/{web}/_search", body=body, headers={"Content-Type": "application/yaml"}).status == 400


def ways_to_filter_an_alias(query):
    alias = {"filter": {"bool": {"must_not": query}}}
    aliases = {"aliases": {"some": alias}}
    return [
        ("POST", "/_aliases", {"actions": [{"add": {"index": "absent", "alias": "some", **alias}}]}),
        ("PUT", "/absent/_alias/some", alias),
        ("POST", "/absent/_aliases/some/", alias),
        ("PUT", "/absent", aliases),
        ("POST", "/absent/_rollover", aliases),
        ("PUT", "/absent/_clone/copy", aliases),
        ("PUT", "/_template/some", {"index_patterns": ["absent"], **aliases}),
        ("PUT", "/_index_template/some", {"index_patterns": ["absent"], "template": aliases}),
        ("PUT", "/_component_template/some", {"template": aliases}),
    ]


@pytest.mark.parametrize("query", [key("cars"), topic("cars"), {"query_string": {"query": f"{ALL}:cars"}}])
def test_an_alias_cannot_filter_on_a_virtual_field(gated, gate, query):
    for method, path, body in ways_to_filter_an_alias(query):
        status, reason = error_of(gated.request(method, path, body))
        assert (status, "alias" in reason) == (400, True)
    body = b"filter: {term: {_topics: cars}}"
    assert gated.post("/absent/_alias/some", body=body, headers={"Content-Type": "application/yaml"}).status == 400
    assert gate.seen == []


def test_other_aliases_are_passed_on(gated, gate):
    gate.fault = lambda seen: seen.answer(200, {"acknowledged": True})
    requests = ways_to_filter_an_alias({"term": {"subject": "_topics"}})
    requests.append(("PUT", "/absent/_doc/1", {"filter": topic("cars")}))
    for method, path, body in requests:
        assert gated.json(path, body, method) == {"acknowledged": True}
