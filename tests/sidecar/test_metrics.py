from pathlib import Path

from prometheus_client.metrics import MetricWrapperBase

from sidecar.monitoring import metrics


def test_the_manual_lists_every_metric():
    manual = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text()
    names = [one.describe()[0].name for one in vars(metrics).values() if isinstance(one, MetricWrapperBase)]
    assert len(names) > 10
    assert [name for name in names if f"`{name}" not in manual] == []
