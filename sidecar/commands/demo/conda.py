"""Programs from conda-forge, installed once into a cache folder. Neither conda nor root is needed."""

import asyncio
import os
import re
import sys
from pathlib import Path

import platformdirs
import rattler
from filelock import FileLock


def cache_folder() -> Path:
    # OpenSearch refuses to run as root, and the user that it drops to cannot read root's home.
    choose = platformdirs.site_cache_path if os.geteuid() == 0 else platformdirs.user_cache_path
    return choose("antfacets", ensure_exists=True)


def install(*specs: str) -> Path:
    """Return a prefix that holds the packages, such as `install("nodejs=22")`."""
    prefix = cache_folder() / re.sub(r"[^\w.]+", "-", " ".join(specs))
    finished = prefix / ".finished"
    with FileLock(f"{prefix}.lock"):
        if not finished.exists():
            print(f"Installing {', '.join(specs)} from conda-forge into {prefix}", file=sys.stderr)
            asyncio.run(_install(specs, prefix))
            finished.touch()
    return prefix


async def _install(specs: tuple[str, ...], prefix: Path) -> None:
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=sys.stderr.isatty())
