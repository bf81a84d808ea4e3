"""Which part of a profile serves a search, files that cannot be used, and `cluster --profile`."""

import gzip
import json
import pickle
import time

import pytest
from click.testing import CliRunner

import clustering
from clustering import Hit, Profile
from sidecar.commands.cli import main
from sidecar.config import settings
from sidecar.topics.clusterer import Clusterer
from sidecar.topics.hits import Given
from tests.support.workshop import manuals


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    blank = clustering.learn(["too little"])
    workshop = clustering.learn([Hit(one["title"], one["body"]) for one in manuals()])
    parts = [
        blank.named("logs-*", ["logs-1"]),
        workshop.named("tools", ["tools-v2", "everything"]),
        blank.named("logs-audit"),
        blank.named("wiki", ["everything"]),
    ]
    Profile.save_all(parts, path := tmp_path_factory.mktemp("profile") / "topics.profile")
    return path


def loaded(file, **more):
    return settings.load({"upstream": "http://never.asked.invalid", "profile": str(file), **more}, environ={})


@pytest.mark.parametrize("indices", [{}, {"tools": {"window": 50}, "*": {}}])
@pytest.mark.parametrize(
    ("searched", "part"),
    [
        (["tools-v2"], "tools"),
        (["logs-2031"], "logs-*"),
        (["logs-audit"], "logs-audit"),
        (["wiki", "tools"], "tools"),
        (["new", "wiki"], "wiki"),
        (["everything"], "tools"),
        (["wi*"], "wiki"),
        (["wiki", "-tools"], "wiki"),
        (["*", "-logs-*"], "tools"),
        ([], "logs-*"),
        (["_all"], "logs-*"),
        (["new"], None),
    ],
)
def test_the_part_that_serves_a_search(file, indices, searched, part):
    general = loaded(file, indices=indices)
    assert getattr(general.for_indices(searched).profile_part, "name", None) == part
    assert general.profile_part is None


@pytest.mark.parametrize(
    ("searched", "part"),
    [
        ("shop", "shop"),
        ("shop-front", "shop"),
        ("shop-ann", "shop-ann"),
        *((names, None) for names in ("shop-bob", "shop-b*", "shop-a*", "*", "shop-ann,shop-bob", "shop-ann,shop")),
        ("shop-bob,-shop", None),
    ],
)
def test_a_filtered_alias_has_only_the_part_that_was_learnt_through_it(tmp_path, searched, part):
    blank = clustering.learn(["too little"])
    parts = [blank.named("shop-ann", ["-*"]), blank.named("shop", ["shop-*", "-shop-ann", "-shop-bob"])]
    Profile.save_all(parts, path := tmp_path / "topics.profile")
    assert getattr(loaded(path).for_indices(searched.split(",")).profile_part, "name", None) == part


def test_a_file_is_read_again_only_if_it_has_changed(file, tmp_path):
    Profile.save_all(Profile.load_all(file), path := tmp_path / "topics.profile")
    first = loaded(path)
    assert first.profile_file is loaded(path).profile_file
    assert pickle.loads(pickle.dumps(first)).profile_file is first.profile_file
    Profile.save_all(first.profile_file.parts[:1], path)
    assert len(loaded(path).profile_file.parts) == 1


def test_equal_hits_share_their_topics_only_under_the_same_part(file, profiles_used):
    clusterer, general = Clusterer(1000), loaded(file, budget=60)
    given = Given([("index", str(number)) for number in range(30)], [Hit(one["title"], "") for one in manuals(30)])
    for name in ("new", "tools", "wiki", "tools-v2"):
        clusterer.cluster(given, "", general.for_indices([name]), time.monotonic() + 600)
    assert profiles_used == [None, "tools", "wiki"]


@pytest.mark.parametrize("command", [["serve"], ["check"], ["cluster", "-"]])
@pytest.mark.parametrize("fault", ["missing", "damaged", "newer"])
def test_a_file_that_cannot_be_used_is_named(file, tmp_path, command, fault, monkeypatch):
    monkeypatch.setenv("ANTFACETS_UPSTREAM", "http://never.asked.invalid")
    monkeypatch.setenv("PROMETHEUS_MULTIPROC_DIR", "")  # `serve` sets it, and the test must undo that
    monkeypatch.setattr("signal.pthread_sigmask", lambda *_: None)
    newer = json.loads(gzip.decompress(file.read_bytes())) | {"version": 999}
    contents = {"damaged": file.read_bytes()[:-20], "newer": gzip.compress(json.dumps(newer).encode())}
    path = tmp_path / "bad.profile"
    if fault in contents:
        path.write_bytes(contents[fault])
    result = CliRunner().invoke(main, [*command, "--profile", str(path)], "a text")
    assert result.exit_code == 1
    assert str(path) in result.stderr
    assert ("No such file" if fault == "missing" else fault) in result.stderr.replace(str(path), "")


def run_cluster(text, *flags):
    return CliRunner().invoke(main, ["cluster", "-", *map(str, flags)], text)


def test_cluster_takes_the_first_part_or_the_one_that_is_named(file, profiles_used):
    batch = json.dumps({"docs": [{"title": one["title"], "snippet": one["body"]} for one in manuals(30)]})
    for text, form in ((json.dumps(manuals(30)), "--json"), (batch, "--batch")):
        for flags, part in (([], "logs-*"), (["--index", "tools-v2"], "tools")):
            assert run_cluster(text, form, "--profile", file, *flags).exit_code == 0
            assert profiles_used.pop() == part
    assert "no part serves 'new'" in run_cluster("a text", "--profile", file, "--index", "new").stderr
    assert "--profile" in run_cluster("a text", "--index", "tools").stderr


def test_a_large_file_is_its_own_profile_unless_one_is_given(file, profiles_used, monkeypatch):
    monkeypatch.setattr(clustering, "learn", lambda hits, **_: Profile.load(file).named(f"of {len(hits)}"))
    for count, flags, part in ((2001, [], "of 2001"), (2001, ["--profile", file], "logs-*"), (2000, [], None)):
        assert run_cluster("\n".join(f"kettle {n % 9}" for n in range(count)), *flags).exit_code == 0
        assert profiles_used.pop() == part
