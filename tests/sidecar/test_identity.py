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
