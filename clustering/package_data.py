"""The data files of other packages, which are read without importing those packages.

Importing TextBlob would import all of nltk, wordfreq takes half a second, and WordLlama installs a log handler.
"""

import importlib.util
from pathlib import Path


def package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise ValueError(f"the package {name} is not installed: install antfacets again, with its dependencies")
    return Path(spec.origin).parent
