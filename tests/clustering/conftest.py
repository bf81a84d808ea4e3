import sys
from collections.abc import Callable, Sequence
from typing import Any

import pytest
from numba.extending import is_jitted

from clustering import ALGORITHMS, Hit, Result, cluster, warm_up
from tests.clustering.samples import check_shape


def loaded_kernels() -> set[str]:
    return {
        f"{name}.{kernel.__name__}{signature}"
        for name, module in list(sys.modules.items())
        if name.startswith("clustering.")
        for kernel in vars(module).values()
        if is_jitted(kernel)
        for signature in kernel.signatures
    }


@pytest.fixture(params=ALGORITHMS)
def algorithm(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
def run(algorithm: str) -> Callable[..., Result]:
    """`cluster` with each algorithm in turn. Every result's shape is checked, and the clock stands still."""
    warm_up()

    def checked(hits: Sequence[str | Hit], query: str = "kettle", **options: Any) -> Result:
        warm = loaded_kernels()
        result = cluster(hits, query, algorithm=algorithm, **{"clock": lambda: 0.0} | options)
        missed = loaded_kernels() - warm
        assert not missed, "a search would have to wait for this kernel to compile"
        check_shape(result, len(hits))
        assert result.algorithm == algorithm
        return result

    return checked
