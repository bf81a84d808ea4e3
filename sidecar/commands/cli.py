"""The `antfacets` command."""

import io
import os
import sys

import click

from sidecar.commands.check.command import check
from sidecar.commands.cluster.command import cluster
from sidecar.commands.demo.command import demo
from sidecar.commands.learn.command import learn
from sidecar.commands.serve import serve


@click.group(
    commands=[serve, demo, learn, check, cluster],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="antfacets")
def main() -> None:
    """Labelled topics as facets, for OpenSearch and Elasticsearch."""
    # Read when numpy and the tokenizer load. More threads would only take the cores from other searches.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a label may have letters that the terminal's encoding lacks
