"""`antfacets serve`."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import click

from sidecar.commands.flags import load_settings, with_settings
from sidecar.settings import Settings, SettingsError


@click.command()
@with_settings(*Settings.model_fields)
def serve(config: Path | None, **flags: Any) -> None:
    """Run the sidecar in front of a cluster.

    Each flag is also a variable, such as ANTFACETS_MAX_WINDOW, and a key of the TOML file, such as max_window.
    A flag beats a variable, and a variable beats the file. Lists take commas, or the flag again.
    """
    settings = load_settings(config, flags)
    master = os.getpid()
    # prometheus_client reads this when it is imported. The workers add up their metrics in this folder.
    folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="antfacets-metrics-")
    try:
        from sidecar.server.master import Server

        Server(settings).run()
    except SettingsError as error:
        raise click.ClickException(str(error)) from None
    finally:
        if os.getpid() == master:  # a worker leaves through here too
            shutil.rmtree(folder)
