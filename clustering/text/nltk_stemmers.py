"""nltk's stemmers without the rest of nltk.

`import nltk` imports nearly all of it, and scipy.stats and scikit-learn too where they are installed: seconds of
start-up and 100 MB in every worker. The stemmers need none of that, so their modules are run privately, leaving
`sys.modules` and any other user of nltk alone.
"""

import builtins
import importlib
import importlib.util
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any


@cache
def stemmers(name: str) -> ModuleType:
    """The module `nltk.stem.<name>`."""
    try:
        return _run(f"nltk.stem.{name}")
    except (ImportError, AttributeError, OSError):  # a release with another layout: pay for the ordinary import
        return importlib.import_module(f"nltk.stem.{name}")


@cache
def _run(name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, _path(name).with_suffix(".py"))
    if spec is None or spec.loader is None:
        raise ImportError(name)
    module = importlib.util.module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    spec.loader.exec_module(module)
    return module


def _import(name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    if name.partition(".")[0] != "nltk":
        return __import__(name, scope, local, fromlist, level)
    if name == "nltk.corpus":  # only for stop-word lists that need a download, and are not asked for
        return SimpleNamespace(stopwords=None)
    if _path(name).is_dir():
        return SimpleNamespace(**{child: _run(f"{name}.{child}") for child in fromlist or ()})
    return _run(name)


def _path(name: str) -> Path:
    spec = importlib.util.find_spec("nltk")
    if spec is None or spec.origin is None:
        raise ImportError("nltk")
    return Path(spec.origin).parent.joinpath(*name.split(".")[1:])
