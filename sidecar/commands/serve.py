"""`antfacets serve`."""

import os
import shutil
import signal
import tempfile
from pathlib import Path
from typing import Any

import click

from sidecar.commands.flags import load_settings, read_settings, with_settings
from sidecar.config.settings import Settings, SettingsError


@click.command()
@with_settings(*Settings.model_fields)
def serve(config: Path | None, **flags: Any) -> None:
    """Run the sidecar in front of a cluster.

    Each flag is also a variable, such as ANTFACETS_MAX_WINDOW, and a key of the TOML file, such as max_window.
    A flag beats a variable, and a variable beats the file. Lists take commas, or the flag again.
    SIGHUP has the file and the profile read again.
    """
    # Warming up can take a minute. A SIGHUP in that time would end the process, so it waits until the server runs.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    settings = load_settings(config, flags)
    master = os.getpid()
    # prometheus_client reads this when it is imported. The workers add up their metrics in this folder.
    folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="antfacets-metrics-")
    try:
        from sidecar.server.master import Server

        Server(settings, lambda: read_settings(config, flags), Path(folder)).run()
    except SettingsError as error:
        raise click.ClickException(str(error)) from None
    finally:
        if os.getpid() == master:  # a worker leaves through here too
            shutil.rmtree(folder)
