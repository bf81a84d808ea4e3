"""The metrics that say whether the facet is of use."""

import pytest
from prometheus_client import REGISTRY

from clustering import Topic
from sidecar.config.settings import Settings
from sidecar.facet.plan import plan
from sidecar.facet.queries import Phrases
from sidecar.facet.resolution import Resolution
from sidecar.facet.values import AllMatches
from sidecar.outcome import HitId, Keys, Outcome, WindowTopics
from sidecar.routes import report
from sidecar.search.request import Search
from tests.support.all_matches import ALL, KEYS
from tests.support.searches import FACET, JAGUAR

SETTINGS = Settings(upstream="http://127.0.0.1:1")


def read(field):
    names = ("antfacets_facets_shown_total", "antfacets_giant_topics_total")
    return [REGISTRY.get_sample_value(name, {"field": field}) or 0 for name in names]


@pytest.mark.parametrize(("field", "aggs"), [("topics", {}), ("_topics", FACET), (ALL, KEYS)])
@pytest.mark.parametrize(("largest", "shown_and_giant"), [(0, [0, 0]), (6, [1, 0]), (7, [1, 1])])
def test_a_facet_is_shown_if_it_has_a_topic_and_is_giant_above_six_tenths(field, aggs, largest, shown_and_giant):
    planned = plan(Search(("web",), {}, {"query": JAGUAR, "aggs": aggs}), SETTINGS)
    topics = [Topic("Cars", tuple(range(largest)), 1.0)] if largest else []
    top = Outcome("complete", "ants", top=WindowTopics([HitId("web", str(n)) for n in range(10)], topics))
    keys = Outcome("complete", "ants", keys=Keys(tuple(one.label for one in topics), largest / 10, largest / 10))
    every = AllMatches(keys, Phrases([], SETTINGS.vocabulary))
    before = read(field)
    report.searches([Resolution(planned, None, every) if field == ALL else Resolution(planned, top)], 0.0)
    assert [now - then for now, then in zip(read(field), before, strict=True)] == shown_and_giant
