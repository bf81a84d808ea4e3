"""`antfacets demo`."""

import contextlib
import importlib.util
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import click

from sidecar.config.settings import Settings

_MODULES_OF_THE_EXTRA = ("filelock", "pip", "platformdirs", "rattler")


@click.command()
@click.option(
    "--port", type=click.IntRange(1, 65_535), default=Settings.model_fields["port"].default, show_default=True
)
def demo(port: int) -> None:
    """Start a real OpenSearch with Wikipedia in it, learn that index, and start the sidecar in front."""
    from sidecar.commands.demo.process import StartError

    if not all(map(importlib.util.find_spec, _MODULES_OF_THE_EXTRA)):
        raise click.ClickException(
            "the demo needs the extra `demo`. Install antfacets again with it: in a checkout, pip install '.[demo]', "
            "or else pip install 'antfacets[demo] @ URL', with the URL of the wheel or the repository"
        )
    _require_free(port)
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, _stop)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            _run(port)
    except StartError as error:
        raise click.ClickException(str(error)) from None


def _stop(*_: object) -> None:
    """Unwind once. A second signal must not cut the clean-up short."""
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.SIG_IGN)
    click.echo("\nStopping", err=True)
    raise KeyboardInterrupt


def _run(port: int) -> None:
    from sidecar.commands.demo import wikipedia
    from sidecar.commands.demo.opensearch import opensearch
    from sidecar.commands.demo.process import PYTHON, StartError, running
    from sidecar.commands.learn.command import write

    url = f"http://127.0.0.1:{port}"
    click.echo("Starting OpenSearch", err=True)
    with opensearch() as cluster, tempfile.TemporaryDirectory(prefix="antfacets-demo-") as folder:
        articles = wikipedia.load(cluster)
        click.echo("Learning the index. The first time, this compiles the kernels", err=True)
        write(
            Settings.model_validate({"upstream": cluster}), [wikipedia.INDEX], profile := Path(folder, "topics.profile")
        )
        serve = [*PYTHON, "-m", "sidecar", "serve", "--upstream", cluster, "--port", str(port)]
        with running([*serve, "--profile", str(profile)]) as sidecar:
            click.echo("Starting the sidecar. The first time, it compiles more of them", err=True)
            _wait_for_our_own(sidecar, port, cluster)
            click.echo(
                f"\n{articles:,} articles are ready. {wikipedia.CREDIT}\n\n"
                f"  Search page:  {url}/_antfacets/ui\n"
                f"  OpenSearch:   {cluster}\n"
                f"  Profile:      {profile}\n\n"
                f"  curl '{url}/{wikipedia.INDEX}/_search?q=cell&size=3&_source=title&pretty'\n\n"
                "Also try star, bank, wave or power. Ctrl-C stops everything."
            )
            raise StartError(f"the sidecar ended with code {sidecar.wait()}")


def _wait_for_our_own(sidecar: subprocess.Popen[bytes], port: int, cluster: str) -> None:
    """The port is open to others while we start. Only our sidecar repeats what our own cluster says of itself."""
    from sidecar.commands.demo.process import StartError, wait_for

    try:
        reply = wait_for(f"http://127.0.0.1:{port}/", sidecar)
    except StartError:
        _require_free(port)
        raise
    if reply != wait_for(f"{cluster}/", sidecar):
        raise StartError(f"another server took port {port} while the demo was starting; choose another with --port")
    wait_for(f"http://127.0.0.1:{port}/_antfacets/ready", sidecar, seconds=900)  # until then, searches get no topics


def _require_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise click.ClickException(
            f"port {port} cannot be used ({error.strerror}); choose another with --port"
        ) from None
