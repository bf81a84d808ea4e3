from collections.abc import Callable, Sequence
from typing import Any

import pytest

from clustering import ALGORITHMS, Hit, Result, cluster
from tests.clustering.samples import check_shape


@pytest.fixture(params=ALGORITHMS)
def algorithm(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
def run(algorithm: str) -> Callable[..., Result]:
    """`cluster` with each algorithm in turn. Every result's shape is checked, and the clock stands still."""

    def checked(hits: Sequence[str | Hit], query: str = "kettle", **options: Any) -> Result:
        result = cluster(hits, query, algorithm=algorithm, **{"clock": lambda: 0.0} | options)
        check_shape(result, len(hits))
        assert result.algorithm == algorithm
        return result

    return checked
