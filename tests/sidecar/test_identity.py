"""Which requests count as coming from the same caller."""

import pytest

from sidecar.proxy.call import Call

ALICE = (("authorization", "Basic YTph"), ("cookie", "session=1"))


def identity(*headers):
    return Call("GET", "/", headers).identity


@pytest.mark.parametrize(
    "name", ["x-amzn-trace-id", "b3", "x-b3-spanid", "traceparent", "x-datadog-trace-id", "sentry-trace", "accept"]
)
def test_a_harmless_header_leaves_the_caller_the_same(name):
    assert identity(*ALICE, (name, "1")) == identity((name, "2"), *reversed(ALICE)) == identity(*ALICE)


@pytest.mark.parametrize(
    "name", ["authorization", "cookie", "securitytenant", "es-security-runas-user", "x-forwarded-for", "baggage", "x-a"]
)
def test_any_other_header_makes_another_caller(name):
    assert len({identity(*ALICE, (name, "1")), identity(*ALICE, (name, "2")), identity(*ALICE)}) == 3


def test_only_sentrys_part_of_the_baggage_is_harmless():
    assert identity(("baggage", "tenant=a, sentry-trace_id=1")) == identity(("baggage", "sentry-trace_id=2,tenant=a"))
    assert identity(("baggage", "tenant=a, sentry-trace_id=1")) != identity(("baggage", "tenant=b, sentry-trace_id=1"))


def test_a_foreign_parameter_makes_another_caller_and_the_clusters_and_ours_do_not():
    def of(query):
        return Call("GET", f"/_search?{query}").identity

    assert of("tenant=a") == of("size=1&tenant=a&topics.window=5&pretty&q=a;b&")
    assert len({of(query) for query in ("", "tenant=a", "tenant=b", "tenant=a&tenant=b", "size=1;tenant=c")}) == 5


def test_foreign_parameters_go_on_our_own_calls_byte_for_byte():
    call = Call("GET", "/_search?t%65nant=a+%2f&routing=1&key&size=1;org=x&tenant=b;c=d&topics=true")
    foreign = "t%65nant=a+%2f&key&org=x&tenant=b;c=d"
    assert call.aside("GET", "/_scripts/one").target == f"/_scripts/one?{foreign}"
    assert call.aside("GET", "/_field_caps?fields=*").query == f"fields=*&{foreign}"
    assert call.without_params({"routing", "size", "topics"}.__contains__).query == foreign
