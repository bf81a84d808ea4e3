"""Every query of the dashboard and of the alerts, on a real Prometheus that scrapes a sidecar under load."""

import math
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from sidecar.commands.demo.process import free_port, running, wait_for
from tests.deploy.tools import DEPLOY, alerts, dashboard, program, read_yaml
from tests.support.gate import Gate
from tests.support.http import Server
from tests.support.sidecar import eventually, serving

VARIABLES = {"$job": "antfacets", "$instance": ".*", "$__rate_interval": "5m"}
TARGETS = {
    f"{panel['title']} {target['refId']}": target
    for panel in dashboard()["panels"]
    for target in panel.get("targets", ())
}


class Prometheus(Server):
    def api(self, path, **fields):
        return self.json(f"/api/v1/{path}", method="GET", fields=fields)["data"]

    def series(self, query):
        """Those with a value. A ratio of two idle counters is NaN, which shows nothing."""
        found = self.api("query", query=filled(query))["result"]
        return [one["metric"] for one in found if math.isfinite(float(one["value"][1]))]

    def has_seen(self, requests):
        return self.series(f'sum(antfacets_requests_total{{route!="own"}}) >= {requests}')


def filled(query):
    return re.sub(r"\$\w+", lambda name: VARIABLES[name[0]], query)


def load(sidecar, gate, index, words):
    """Searches, clicks, a request that is only passed on, and a broken connection. Returns how many."""

    def visit(word):
        search = {"query": {"match": {"body": f"jaguar {word}"}}}
        key = sidecar.json(f"/{index}/_search", search)["topics"]["buckets"][0]["key"]
        sidecar.json(f"/{index}/_search", {**search, "post_filter": {"term": {"_topics": key}}})
        sidecar.json(f"/{index}/_search", {**search, "aggs": {"t": {"terms": {"field": "_topics.all"}}}})
        sidecar.json(f"/{index}/_search", {**search, "post_filter": {"term": {"_topics.all": key}}})
        assert sidecar.get(f"/{index}/_doc/1").status == 200

    with ThreadPoolExecutor(2) as callers:
        list(callers.map(visit, words * 3))
    gate.fault = lambda seen: seen.reset()
    assert sidecar.get(f"/{index}/_doc/1").status == 502
    gate.clear()
    return len(words) * 15 + 1


@pytest.fixture(scope="module")
def prometheus(cluster, web, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("prometheus"), free_port()
    command = [
        program("prometheus"),
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address=127.0.0.1:{port}",
        "--log.level=warn",
    ]
    with Gate(cluster) as gate, serving(gate.url) as sidecar:
        # The shipped configuration, but quicker, and with this sidecar's address.
        config = read_yaml("prometheus/prometheus.yml")
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
        config["scrape_configs"][0]["static_configs"] = [{"targets": [f"127.0.0.1:{sidecar.port}"]}]
        (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        with running(command) as process:
            server = Prometheus(f"http://127.0.0.1:{port}")
            wait_for(f"{server.url}/-/ready", process)
            # A rate needs a scrape on each side of some traffic.
            sent = 0
            for words in (["engine", "prey"], ["software", "dealer"]):
                sent += load(sidecar, gate, web, words)
                eventually(lambda sent=sent: server.has_seen(sent), seconds=60)
            yield server
            server.pool.clear()


@pytest.mark.parametrize("name", TARGETS)
def test_a_panels_query_has_data_and_the_labels_of_its_legend(prometheus, name):
    series = prometheus.series(TARGETS[name]["expr"])
    assert series
    assert set(re.findall(r"{{(\w+)}}", TARGETS[name]["legendFormat"])) <= series[0].keys()


def test_the_dashboards_variables_have_values(prometheus):
    queries = [one["query"] for one in dashboard()["templating"]["list"] if one["type"] == "query"]
    assert queries
    for query in queries:
        selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", query).groups()
        assert prometheus.api(f"label/{label}/values", **{"match[]": filled(selector)})


@pytest.mark.parametrize("rule", alerts(), ids=lambda rule: rule["alert"])
def test_an_alert_has_data_to_compare_with_its_threshold(prometheus, rule):
    signal = re.fullmatch(r"(.+)\s(?:>|==) [\d.]+\s*", rule["expr"], re.DOTALL)[1]
    assert prometheus.series(signal)


def test_the_broken_connections_raise_an_alert(prometheus):
    def raised():
        return {alert["labels"]["alertname"] for alert in prometheus.api("alerts")["alerts"]}

    eventually(lambda: "AntfacetsRequestsFailing" in raised() and "AntfacetsDown" not in raised())
    [group] = prometheus.api("rules")["groups"]
    assert [rule["lastError"] for rule in group["rules"] if rule.get("lastError")] == []
