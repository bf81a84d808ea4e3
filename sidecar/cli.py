"""The `antfacets` command."""

import os

import click

from sidecar.commands.cluster import cluster
from sidecar.commands.demo import demo
from sidecar.commands.serve import serve


@click.group(
    commands=[serve, demo, cluster], context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="antfacets")
def main() -> None:
    """Labelled topics as facets, for OpenSearch and Elasticsearch."""
    # Read when numpy and the tokenizer load. More threads would only take the cores from other searches.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
