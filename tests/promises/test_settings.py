"""Released settings keep their meaning as keys, variables and flags. Add to these facts; change none."""

import shutil
import tomllib
from pathlib import Path

import pytest

from sidecar.commands.cli import main
from sidecar.commands.flags import load_settings

FILE = Path(__file__).with_name("settings-0.1.0.toml")
SECOND_FILE = FILE.with_name("settings-0.2.0.toml")
THIRD_FILE = FILE.with_name("settings-0.3.0.toml")

# For each setting: its default, the file's value as it is typed in a variable or a flag, and what that means.
SETTINGS = {
    "upstream": (
        None,
        "https://node-1.example:9200/,https://node-2.example/search",
        ("https://node-1.example:9200", "https://node-2.example/search"),
    ),
    "host": ("127.0.0.1", "0.0.0.0", "0.0.0.0"),
    "port": (9280, "9300", 9300),
    "workers": (2, "3", 3),
    "threads": (128, "64", 64),
    "mode": ("auto", "opt-in", "opt-in"),
    "max_window": (2000, "500", 500),
    "budget": (2.0, "1.5", 1.5),
    "algorithm": ("ants", "csabc", "csabc"),
    "model": (None, "models/multilingual", "models/multilingual"),
    "queue": (2000, "4000", 4000),
    "cache": (30_000, "0", 0),
    "upstream_timeout": (60, "20", 20),
    "client_timeout": (60, "7.5", 7.5),
    "drain_timeout": (30, "10", 10),
    "ui": (True, "false", False),
    "upstream_ca": (None, "ca.pem", Path("ca.pem")),
    "upstream_cert": (None, "client.pem", Path("client.pem")),
    "upstream_key": (None, "client.key", Path("client.key")),
    "lend_upstream_cert": (False, "true", True),
    "tls_cert": (None, "server.pem", Path("server.pem")),
    "tls_key": (None, "server.key", Path("server.key")),
    "window": (100, "150", 150),
    "fields": ((), "title,body", ("title", "body")),
    "highlight_chars": (5000, "8000", 8000),
    "language": (None, "en", "en"),
    "stop_words": ((), "acme,inc", ("acme", "inc")),
    "blocked_labels": ((), "free shipping,read more", ("free shipping", "read more")),
    "facet_fields": ((), "brand, colour", ("brand", "colour")),
}
DEFAULTS, TYPED, MEANT = ({name: row[column] for name, row in SETTINGS.items()} for column in range(3))
ADDED_IN_0_2 = {
    "reuse": (30, "2.5", 2.5),
    "snippets": ("auto", "highlighter", "highlighter"),
    "preference": (None, "_local", "_local"),
    "vocabulary": (
        {},
        'Returns = ["refund", "money back"], "Extra fees" = "surcharge"',
        {"Returns": ("refund", "money back"), "Extra fees": ("surcharge",)},
    ),
}
ADDED_IN_0_3 = {
    "share": (1, "0.25", 0.25),
    "share_by": (None, "cookie:visitor", "cookie:visitor"),
    "events": (None, "events.jsonl", "events.jsonl"),
    "profile": (None, "topics.profile", Path("topics.profile")),
    "hidden_labels": ((), "type,form", ("type", "form")),
    "aws_region": (None, "eu-west-1", "eu-west-1"),
    "aws_service": ("es", "aoss", "aoss"),
    "lend_aws_role": (False, "true", True),
}
INDICES = ["shop-de", "shop-*", "wiki"]


@pytest.fixture(autouse=True)
def named_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for value in MEANT.values():
        if isinstance(value, Path):
            value.touch()
    shutil.copy(FILE.with_name("clinic-0.3.0.profile"), "topics.profile")


def served_with(*arguments):
    flags = main.commands["serve"].make_context("serve", list(arguments)).params
    return load_settings(flags.pop("config"), flags)


def values(settings, names=SETTINGS):
    return {name: getattr(settings, name) for name in names}


def test_the_file_uses_every_key_and_keeps_its_meaning():
    assert tomllib.loads(FILE.read_text()).keys() == {*SETTINGS, "indices"}
    settings = served_with("--config", str(FILE))
    assert values(settings) == MEANT
    assert list(settings.indices) == INDICES


def test_an_indexs_table_replaces_the_general_values_and_the_first_pattern_wins():
    settings = served_with("--config", str(FILE))
    assert values(settings.for_indices(["shop-de"])) == MEANT | {
        "window": 300,
        "fields": ("titel",),
        "highlight_chars": 2000,
        "language": "de",
        "stop_words": ("gmbh",),
        "blocked_labels": ("Versandkostenfrei",),
        "facet_fields": ("marke",),
    }
    assert values(settings.for_indices(["shop-fr"])) == MEANT | {"window": 50}
    assert values(settings.for_indices(["wiki"])) == MEANT
    assert settings.for_indices(["logs"]) is None
    both = settings.for_indices(["shop-de", "wiki"])
    assert (both.window, set(both.stop_words)) == (150, {"gmbh", "acme", "inc"})


def test_the_variables(monkeypatch):
    for name, text in (TYPED | {"indices": ",".join(INDICES)}).items():
        monkeypatch.setenv(f"ANTFACETS_{name.upper()}", text)
    settings = served_with()
    assert (values(settings), list(settings.indices)) == (MEANT, INDICES)


def test_the_flags():
    switches = {"ui": "--no-ui", "lend_upstream_cert": "--lend-upstream-cert"}
    flags = [switches.get(name, f"--{name.replace('_', '-')}={text}") for name, text in TYPED.items()]
    settings = served_with(*flags, *(f"--indices={name}" for name in INDICES))
    assert (values(settings), list(settings.indices)) == (MEANT, INDICES)


def test_the_defaults():
    settings = served_with("--upstream", "http://node:9200")
    assert (values(settings), settings.indices) == (DEFAULTS | {"upstream": ("http://node:9200",)}, {})


def test_a_flag_beats_a_variable_which_beats_the_file(monkeypatch):
    for name, text in {"CONFIG": str(FILE), "PORT": "1", "WORKERS": "1"}.items():
        monkeypatch.setenv(f"ANTFACETS_{name}", text)
    settings = served_with("--port", "2", "--ui")
    assert (settings.port, settings.ui, settings.workers, settings.threads) == (2, True, 1, 64)


def test_the_file_of_0_2_uses_every_key_and_keeps_its_meaning():
    assert tomllib.loads(SECOND_FILE.read_text(encoding="utf-8")).keys() == {*SETTINGS, *ADDED_IN_0_2, "indices"}
    settings, older = served_with("--config", str(SECOND_FILE)), served_with("--config", str(FILE))
    meant = {name: row[2] for name, row in ADDED_IN_0_2.items()}
    assert (values(settings), values(settings, ADDED_IN_0_2), list(settings.indices)) == (MEANT, meant, INDICES)
    for index in ("shop-de", "shop-fr", "wiki"):
        assert values(settings.for_indices([index])) == values(older.for_indices([index]))
    assert values(settings.for_indices(["shop-de"]), ADDED_IN_0_2) == meant | {
        "snippets": "source",
        "preference": "none",
        "vocabulary": {"Returns": ("Rückgabe",), "Extra fees": ("surcharge",), "Versand": ("Lieferung",)},
    }
    assert values(settings.for_indices(["shop-fr"]), ADDED_IN_0_2) == meant | {"snippets": "auto"}
    assert set(settings.for_indices(["shop-de", "wiki"]).vocabulary["Returns"]) == {"Rückgabe", "refund", "money back"}


@pytest.mark.parametrize("name", ADDED_IN_0_2)
def test_a_setting_of_0_2_keeps_its_default_its_flag_and_its_variable(name, monkeypatch):
    default, typed, meant = ADDED_IN_0_2[name]
    required = ("--upstream", "http://node:9200")
    assert getattr(served_with(*required), name) == default
    assert getattr(served_with(*required, f"--{name}", typed), name) == meant
    monkeypatch.setenv(f"ANTFACETS_{name.upper()}", typed)
    assert getattr(served_with(*required), name) == meant


def test_the_file_of_0_3_uses_every_key_and_keeps_its_meaning():
    earlier = [*SETTINGS, *ADDED_IN_0_2]
    assert tomllib.loads(THIRD_FILE.read_text(encoding="utf-8")).keys() == {*earlier, *ADDED_IN_0_3, "indices"}
    settings, older = served_with("--config", str(THIRD_FILE)), served_with("--config", str(SECOND_FILE))
    assert values(settings, ADDED_IN_0_3) == {name: row[2] for name, row in ADDED_IN_0_3.items()}
    for index in ("shop-de", "shop-fr", "wiki"):
        assert values(settings.for_indices([index]), earlier) == values(older.for_indices([index]), earlier)
    assert settings.for_indices(["shop-de"]).hidden_labels == ("Artikel",)
    assert set(settings.for_indices(["shop-de", "wiki"]).hidden_labels) == {"Artikel", "type", "form"}


def test_the_settings_of_0_3_keep_their_defaults_flags_and_variables(monkeypatch):
    defaults, typed, meant = ({name: row[column] for name, row in ADDED_IN_0_3.items()} for column in range(3))
    required = ("--upstream", "http://node:9200")
    assert values(served_with(*required), ADDED_IN_0_3) == defaults
    flags = [f"--{name.replace('_', '-')}={text}" for name, text in typed.items() if name != "lend_aws_role"]
    assert values(served_with(*required, *flags, "--lend-aws-role"), ADDED_IN_0_3) == meant
    for name, text in typed.items():
        monkeypatch.setenv(f"ANTFACETS_{name.upper()}", text)
    assert values(served_with(*required), ADDED_IN_0_3) == meant


@pytest.mark.parametrize(("name", "value"), [("mode", "off"), ("share_by", "X-User"), ("events", "-"), ("share", 0)])
def test_the_other_values_that_the_manual_of_0_3_shows(name, value):
    settings = served_with("--upstream", "http://node:9200", f"--{name.replace('_', '-')}={value}")
    assert getattr(settings, name) == value
