"""The alert rules and the dashboard as files. `tests/e2e/test_monitoring.py` runs their queries."""

import itertools
import re

from prometheus_client.metrics import MetricWrapperBase

from sidecar.monitoring import metrics
from tests.deploy.tools import DEPLOY, ROOT, alerts, dashboard, read_yaml, run


def test_promtool_accepts_the_configuration_and_its_rules():
    done = run("promtool", "check", "config", DEPLOY / "prometheus" / "prometheus.yml")
    assert f"{len(alerts())} rules found" in done.stdout


def test_the_rules_pass_their_unit_tests():
    run("promtool", "test", "rules", DEPLOY / "prometheus" / "alerts.test.yml")


def test_each_alert_is_tested_both_firing_and_silent():
    checks = [check for case in read_yaml("prometheus/alerts.test.yml")["tests"] for check in case["alert_rule_test"]]
    tested = {(check["alertname"], bool(check["exp_alerts"])) for check in checks}
    assert tested == set(itertools.product([rule["alert"] for rule in alerts()], [True, False]))


def test_each_alert_links_to_its_own_entry_in_the_runbook():
    entries = re.findall(r"^## (Antfacets\w+)$", (ROOT / "docs" / "runbook.md").read_text(), re.MULTILINE)
    links = {rule["alert"]: rule["annotations"]["runbook_url"] for rule in alerts()}
    assert links == {entry: f"docs/runbook.md#{entry.lower()}" for entry in entries}


def test_the_dashboard_shows_every_metric():
    queries = " ".join(target["expr"] for panel in dashboard()["panels"] for target in panel.get("targets", ()))
    names = [one.describe()[0].name for one in vars(metrics).values() if isinstance(one, MetricWrapperBase)]
    assert names
    assert [name for name in names if name not in queries] == []


def test_the_panels_fit_the_grid_and_do_not_overlap():
    panels = dashboard()["panels"]
    cells = [
        (x, y)
        for at in (panel["gridPos"] for panel in panels)
        for x, y in itertools.product(range(at["x"], at["x"] + at["w"]), range(at["y"], at["y"] + at["h"]))
    ]
    assert len(cells) == len(set(cells))
    assert max(x for x, _ in cells) < 24
    assert len({panel["id"] for panel in panels}) == len(panels)
