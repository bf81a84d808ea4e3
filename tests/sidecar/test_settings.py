import subprocess
from pathlib import Path

import pytest

from sidecar.config.settings import Settings, SettingsError, load
from tests.support.sidecar import ANTFACETS

UPSTREAM = {"upstream": "http://127.0.0.1:1"}


def from_file(tmp_path, content, flags=UPSTREAM, environ=None):
    path = tmp_path / "antfacets.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load(flags, path, environ or {})


def test_the_defaults():
    settings = load(UPSTREAM, environ={})
    assert (settings.host, settings.port, settings.mode, settings.algorithm) == ("127.0.0.1", 9280, "auto", "ants")
    assert (settings.window, settings.max_window, settings.budget, settings.upstream_timeout) == (100, 2000, 2.0, 60)


def test_a_flag_beats_a_variable_and_a_variable_beats_the_file(tmp_path):
    environ = {"ANTFACETS_WINDOW": "20", "ANTFACETS_PORT": "20", "ANTFACETS_FIELDS": "title, body"}
    settings = from_file(tmp_path, "window = 30\nport = 30\nbudget = 30", {**UPSTREAM, "window": "10"}, environ)
    assert (settings.window, settings.port, settings.budget, settings.fields) == (10, 20, 30, ("title", "body"))


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = 'window = 30\n\nstop_words = ["größe"]\n'
    assert from_file(tmp_path, text.replace("\n", "\r\n").encode("utf-8-sig")) == from_file(tmp_path, text)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("windw = 5", "windw: unknown setting"),
        ("window = 2001", "window"),
        ("window = true", "window"),
        ("window = 50\nmax_window = 40", "window: 50 is above max_window"),
        ("budget = 0", "budget"),
        ("budget = nan", "budget"),
        ('mode = "always"', "mode"),
        ("share = 10", "share"),
        ("share = nan", "share"),
        ("share = true", "share"),
        ('share_by = "cookie:"', "share_by: must be a header's name"),
        ('share_by = "header:X-User"', "share_by: must be a header's name"),
        ('events = ""', "events"),
        ('aws_region = "eu-west-1"', "lend_aws_role"),
        ('aws_region = "https://a"\nlend_aws_role = true', "aws_region: must look like"),
        ('algorithm = "lingo"', "algorithm: unknown algorithm 'lingo'"),
        ("[indices.shop]\nbudget = 1", "indices.shop.budget: cannot be set for one index"),
        ("[indices.shop]\nwindw = 1", "indices.shop.windw: unknown setting"),
        ('[vocabulary]\nblocked_labels = ["a"]', "vocabulary: blocked_labels is a setting; move it above"),
        ('upstream_ca = "absent.pem"', "upstream_ca"),
        (f"upstream_cert = '{__file__}'", "lend_upstream_cert"),
        (f"tls_key = '{__file__}'", "tls_key: needs tls_cert"),
        ("window = ", "antfacets.toml.*line 1|antfacets.toml.*end of document"),
        ("window = 5".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_bad_setting_names_itself(tmp_path, content, named):
    with pytest.raises(SettingsError, match=named):
        from_file(tmp_path, content)


@pytest.mark.parametrize(
    "url", ["", "localhost:9200", "ftp://a", "http://a:secret", "http://a?secret", "https://admin:secret@a"]
)
def test_a_bad_upstream_is_named_but_not_quoted(url):
    with pytest.raises(SettingsError, match=r"^upstream: ") as error:
        load({"upstream": url}, environ={})
    assert "secret" not in str(error.value)


def test_an_unknown_variable_is_named_but_those_of_kubernetes_pass():
    injected = {"ANTFACETS_PORT": "tcp://127.0.0.1:80", "ANTFACETS_SERVICE_HOST": "a", "ANTFACETS_PORT_80_TCP": "a"}
    assert load(UPSTREAM, environ=injected).port == 9280
    with pytest.raises(SettingsError, match="ANTFACETS_WINDW"):
        load(UPSTREAM, environ={"ANTFACETS_WINDW": "5"})


def test_indices_limit_the_scope_and_carry_their_own_settings(tmp_path):
    settings = from_file(
        tmp_path, 'language = "de"\n[indices."shop-*"]\nwindow = 7\nblocked_labels = ["Sale"]\n[indices.wiki]'
    )
    shop = settings.for_indices(["shop-1", "shop-*", "-shop-2"])
    assert (shop.window, shop.language) == (7, "de")
    assert settings.for_indices(["wiki"]).window == settings.for_indices(["wiki", "shop-1"]).window == 100
    assert settings.for_indices(["wiki", "shop-1"]).blocked_labels == ("Sale",)
    patterns = [settings.pattern_of(names) for names in (["shop-1", "shop-2"], ["wiki"], ["wiki", "shop-1"])]
    assert patterns == ["shop-*", "wiki", "_several"]
    assert settings.for_indices(["wiki", "logs"]) is settings.for_indices([]) is None
    assert list(from_file(tmp_path, 'indices = ["a*", "b"]').indices) == ["a*", "b"]


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--window", "many"], "window"),
        (["--language", "elvish"], "language 'elvish'"),
        (["--upstream-ca", __file__], "upstream_ca"),
        (["--tls-cert", __file__], "tls_cert"),
        (["--events", f"{__file__}/events"], "events: cannot write"),
    ],
)
def test_serve_stops_with_one_line(flags, named):
    command = [*ANTFACETS, "serve", "--upstream", UPSTREAM["upstream"], *flags]
    stopped = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    [line] = stopped.stderr.splitlines()
    assert stopped.returncode == 1
    assert named in line


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("index", "window"),
    [
        (".ds-logs-web-000001", 11),
        (".ds-logs-web-2026.12.27-000014", 11),
        ("partial-restored-.ds-logs-web-2026.12.27-000002", 11),
        (".ds-logs-db-2024-000001", 12),
        (".ds-audit-000001", 13),
        ("east:.ds-logs-db-000001", 14),
        (".ds-metrics-000001", None),
    ],
)
def test_an_index_of_a_data_stream_has_the_settings_of_the_stream(index, window):
    tables = {"logs-web": {"window": 11}, "logs-*": {"window": 12}, ".ds-audit-*": {"window": 13}}
    settings = Settings(upstream="http://node:9200", indices=tables | {"east:logs-*": {"window": 14}})
    assert getattr(settings.for_indices([index]), "window", None) == window
