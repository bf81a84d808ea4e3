"""The image's entry point, Compose and kustomize. None of this needs a container engine."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from sidecar.config import settings
from tests.deploy.tools import DEPLOY, ROOT, read_yaml, run

DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
IMAGE_ENVIRONMENT = dict(re.findall(r"(ANTFACETS_\w+)=(\S+)", DOCKERFILE))


@pytest.fixture(scope="module")
def services():
    done = run("docker-compose", "--file", DEPLOY / "compose.yaml", "config", "--format", "json")
    assert done.stderr == ""
    return json.loads(done.stdout)["services"]


@pytest.fixture(scope="module")
def objects():
    done = run("kustomize", "build", DEPLOY / "kubernetes")
    assert done.stderr == ""
    return {one["kind"]: one for one in yaml.safe_load_all(done.stdout)}


def test_the_build_context_holds_what_the_image_and_the_wheel_need():
    copied = {path for line in re.findall(r"^COPY (?!--from)(.+)", DOCKERFILE, re.M) for path in line.split()[:-1]}
    assert copied == set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / path).exists() for path in copied)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert {project["project"]["readme"], *wheel["packages"]} <= copied


def test_the_entry_point_copies_the_kernels_at_every_start_and_runs_the_command(tmp_path):
    built, cache = tmp_path / "kernels" / "package" / "kernel.nbi", tmp_path / "tmp" / "kernels"
    built.parent.mkdir(parents=True)
    script = shutil.copy(DEPLOY / "entrypoint.sh", tmp_path)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for content in ("first start", "a restart, which finds the old copy"):
        built.write_text(content)
        output = subprocess.check_output(["sh", script, "--version"], env={"PATH": path, "NUMBA_CACHE_DIR": str(cache)})
        assert output.startswith(b"antfacets")
        assert (cache / "package" / "kernel.nbi").read_text() == content


def test_compose_gives_the_sidecar_settings_that_it_accepts(services):
    service = services["antfacets"]
    loaded = settings.load({}, environ=IMAGE_ENVIRONMENT | service["environment"])
    assert (loaded.host, [loaded.port]) == ("0.0.0.0", [port["target"] for port in service["ports"]])
    assert int(service["stop_grace_period"].removesuffix("s")) > loaded.drain_timeout
    [job] = read_yaml("prometheus/prometheus.yml")["scrape_configs"]
    assert job["static_configs"] == [{"targets": [f"antfacets:{loaded.port}"]}]


def test_compose_mounts_files_that_exist_and_opens_only_loopback(services):
    build = services["antfacets"]["build"]
    assert Path(build["context"], build["dockerfile"]).is_file()
    mounts = [one for service in services.values() for one in service.get("volumes", ()) if one["type"] == "bind"]
    assert {Path(mount["source"]).exists() for mount in mounts} == {True}
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}


def test_the_pod_fits_its_settings(objects):
    pod = objects["Deployment"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    assert container["envFrom"] == [{"configMapRef": {"name": objects["ConfigMap"]["metadata"]["name"]}}]
    loaded = settings.load({}, environ=IMAGE_ENVIRONMENT | objects["ConfigMap"]["data"])
    assert [port["containerPort"] for port in container["ports"]] == [loaded.port]
    assert int(container["resources"]["requests"]["cpu"]) == loaded.workers
    pause = int(container["lifecycle"]["preStop"]["exec"]["command"][-1])
    assert pod["terminationGracePeriodSeconds"] > pause + loaded.drain_timeout
    assert pod["enableServiceLinks"] is False
    assert container["securityContext"]["readOnlyRootFilesystem"]
    assert [mount["mountPath"] for mount in container["volumeMounts"]] == ["/tmp"]


def test_the_job_writes_the_profile_where_the_pods_read_it_and_gets_none_of_their_traffic():
    built = run("kustomize", "build", DEPLOY / "kubernetes-profile").stdout
    objects = {one["kind"]: one for one in yaml.safe_load_all(built)}
    job = objects["CronJob"]["spec"]["jobTemplate"]["spec"]["template"]
    folder = settings.load({}, environ=objects["ConfigMap"]["data"]).profile.parent
    pods = [job["spec"], objects["Deployment"]["spec"]["template"]["spec"]]
    for pod in pods:
        [container] = pod["containers"]
        assert container["envFrom"][0]["configMapRef"]["name"] == objects["ConfigMap"]["metadata"]["name"]
        [mount] = [one["name"] for one in container["volumeMounts"] if one["mountPath"] == str(folder)]
        [claim] = [one["persistentVolumeClaim"]["claimName"] for one in pod["volumes"] if one["name"] == mount]
        assert claim == objects["PersistentVolumeClaim"]["metadata"]["name"]
    assert len({pod["containers"][0]["image"] for pod in pods}) == 1
    assert "labels" not in job.get("metadata", {})


def test_every_kubernetes_object_finds_the_pods(objects):
    deployment = objects["Deployment"]
    labels = deployment["spec"]["template"]["metadata"]["labels"]
    assert objects["Service"]["spec"]["selector"] == labels
    assert (
        objects["PodDisruptionBudget"]["spec"]["selector"] == deployment["spec"]["selector"] == {"matchLabels": labels}
    )
    assert objects["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
