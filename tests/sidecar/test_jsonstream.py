"""Editing a reply as it passes gives what editing it whole does, wherever its chunks end."""

import json

from hypothesis import given
from hypothesis import strategies as st

from sidecar.wire import jsonstream, jsontext

TEXT = st.text('ab"\\{}[]/*\n é', max_size=8)
KEYS = TEXT | st.sampled_from(["hits", "aggregations"])
VALUES = st.recursive(TEXT | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12)
COMMENTS = st.sampled_from([b"", b'/* }" */', b"// ]\n"])
DEEP = b"[" * 15 + b"]" * 15  # more levels than one pattern steps over


def reply(source, comment, counts):
    hits = b'{"hits":[{"_source":{%s"a":%s,"b":%s}}]}' % (comment, json.dumps(source).encode(), DEEP)
    return b'{"took":1,"_shards":{},"hits" : %s,"aggregations":%s}' % (hits, json.dumps({"t": counts}).encode())


def edit(number, one):
    if span := jsontext.child(one, "aggregations"):
        one = jsontext.replace(one, span, {"edited": one[span.start : span.end].decode()})
    return jsontext.append(one, {"topics": number})


def chunks(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


@given(st.builds(reply, VALUES, COMMENTS, VALUES), st.integers(1, 90))
def test_one_search(whole, size):
    assert b"".join(jsonstream.edit_each(chunks(whole, size), edit, is_multi=False)) == edit(0, whole)
    ended = jsonstream.edit_the_end(chunks(whole, size), lambda end: jsontext.append(end, {"a": 1}))
    assert b"".join(ended) == jsontext.append(whole, {"a": 1})


@given(st.lists(st.builds(reply, VALUES, COMMENTS, VALUES) | st.just(b'{"error":{}}'), max_size=3), st.integers(1, 90))
def test_each_item_of_an_msearch(items, size):
    around = b'{"took":1,"responses":[%s]}\n'
    edited = jsonstream.edit_each(chunks(around % b",".join(items), size), edit, is_multi=True)
    assert b"".join(edited) == around % b",".join(edit(number, one) for number, one in enumerate(items))


def test_one_long_string_is_not_held():
    whole = reply("x" * 100_000, b"", 1)
    assert max(map(len, jsonstream.edit_each(chunks(whole, 1000), edit, is_multi=False))) < 1100
