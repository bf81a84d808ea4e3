"""`antfacets learn` as a whole command, on a small index and a large one: python -m bench.learning CORPUS

CORPUS is JSON Lines with `title` and `body`, and may be packed with xz. The large index adds documents of one word,
which are quick to index. So its row shows what size costs the cluster, and the first what real text costs the command.
"""

import contextlib
import json
import lzma
import os
import subprocess
import tempfile
import time
from pathlib import Path

import click

from sidecar.commands.demo.opensearch import opensearch
from tests.support import corpus
from tests.support.http import Server
from tests.support.sidecar import ANTFACETS

_BULK = 50_000


@click.command(help=__doc__)
@click.argument("path", metavar="CORPUS", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--large", default=2_000_000, show_default=True, help="Documents in the large index.")
@click.option("--port", type=int, help="Use the throw-away OpenSearch on this local port, not a new one.")
def main(path: Path, large: int, port: int | None) -> None:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf8") as lines:
        documents = {n: {"title": one["title"], "body": one["body"]} for n, one in enumerate(map(json.loads, lines))}
    with (
        contextlib.nullcontext(f"http://127.0.0.1:{port}") if port else opensearch() as url,
        corpus.indexed(cluster := Server(url), documents, prefix="bench") as name,
    ):
        learn(cluster, name)  # compiles the kernels, if this is their first use
        print(f"{'documents':>10}{'seconds':>9}{'own CPU':>9}{'cluster':>9}{'MB':>6}{'file MB':>9}")
        print(f"{len(documents):10,}{learn(cluster, name)}", flush=True)
        for _ in range(large // _BULK):
            fill = b'{"index":{}}\n{"body":"filler"}\n' * _BULK
            cluster.post(f"/{name}/_bulk?filter_path=errors", body=fill, headers={"Content-Type": "application/json"})
        cluster.post(f"/{name}/_refresh")
        print(f"{cluster.json(f'/{name}/_count')['count']:10,}{learn(cluster, name)}")


def learn(cluster: Server, name: str) -> str:
    def cluster_seconds() -> float:
        spent = cluster.get(f"/{name}/_stats/search").json()["_all"]["total"]["search"]
        return float(spent["query_time_in_millis"] + spent["fetch_time_in_millis"]) / 1000

    with tempfile.TemporaryDirectory() as folder:
        arguments = [*ANTFACETS, "learn", "--upstream", cluster.url, "--index", name, "--output", f"{folder}/profile"]
        before, started = cluster_seconds(), time.perf_counter()
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise click.ClickException("antfacets learn failed")
        seconds = time.perf_counter() - started, usage.ru_utime + usage.ru_stime, cluster_seconds() - before
        size = Path(folder, "profile").stat().st_size / 1e6
    return "".join(f"{one:9.1f}" for one in seconds) + f"{usage.ru_maxrss / 1024:6.0f}{size:9.2f}"


if __name__ == "__main__":
    main()
