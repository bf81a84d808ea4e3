"""The algorithms, by name. Their modules are imported on first use, so that importing the package stays instant."""

import importlib
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType


@dataclass(frozen=True)
class Algorithm:
    """A module with `partition`, as `division.Partition` describes it, or with the 2007 paper's `divide`."""

    module_name: str
    as_in_2007: bool = False  # it has that paper's own stemmer, relation, recursion and labels

    @cached_property
    def module(self) -> ModuleType:
        return importlib.import_module(f"clustering.algorithms.{self.module_name}")


REGISTRY = {
    "ants": Algorithm("ants"),
    "ants-2007": Algorithm("ants_2007", as_in_2007=True),
    "csabc": Algorithm("csabc"),
}
ALGORITHMS = tuple(REGISTRY)
