"""The setting `vocabulary`: how it is written, merged and refused."""

import pytest

from sidecar.commands.flags import read_settings
from sidecar.config.settings import SettingsError, load

UPSTREAM = {"upstream": "http://127.0.0.1:1"}
FILE = """
[vocabulary]
"Returns" = ["refund", "money back"]
Fees = "surcharge"

[indices.shop.vocabulary]
"Tumble dryers" = ["tumble dryer"]
returns = ["send back"]

[indices.wiki.vocabulary]
Pages = ["article"]

[indices."*"]
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "antfacets.toml"
        path.write_text(text)
        return load(UPSTREAM, path, {})

    return read


def test_an_index_adds_names_and_replaces_those_that_are_the_same(read):
    settings = read(FILE)
    assert settings.for_indices(["logs"]).vocabulary == {"Returns": ("refund", "money back"), "Fees": ("surcharge",)}
    shop = {"Fees": ("surcharge",), "Tumble dryers": ("tumble dryer",), "returns": ("send back",)}
    assert settings.for_indices(["shop"]).vocabulary == shop


def test_a_search_across_patterns_uses_all_their_names(read):
    across = read(FILE).for_indices(["shop", "wiki"]).vocabulary
    assert across.keys() == {"Fees", "Tumble dryers", "returns", "Pages"}
    assert across["returns"] == ("send back", "refund", "money back")


def test_the_names_are_merged_once_and_not_for_every_search(read):
    settings = read(FILE)
    for indices in (["shop"], ["shop", "wiki"]):
        assert settings.for_indices(indices).vocabulary is settings.for_indices(indices).vocabulary


def test_a_flag_and_a_variable_take_the_same_entries():
    entries = ('Returns = ["refund", "money back"]', '"Tumble dryers" = ["tumble dryer"]')
    wanted = {"Returns": ("refund", "money back"), "Tumble dryers": ("tumble dryer",)}
    assert read_settings(None, {**UPSTREAM, "vocabulary": entries}).vocabulary == wanted
    assert load(UPSTREAM, environ={"ANTFACETS_VOCABULARY": ", ".join(entries)}).vocabulary == wanted
    with pytest.raises(SettingsError, match="vocabulary: must look like"):
        load({**UPSTREAM, "vocabulary": "Returns"}, environ={})


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[vocabulary]\n" " = ["refund"]', "the name ' ' of ['refund'] is empty"),
        ("[vocabulary]\nReturns = []", "'Returns' has an empty list"),
        ('[vocabulary]\nReturns = ["refund", " "]', "'Returns' has the phrase ' '"),
        ('[indices.shop.vocabulary]\nReturns = [""]', "indices.shop.vocabulary: the name 'Returns'"),
        ('[vocabulary]\nReturns = ["a"]\nRETURNS = ["b"]', "'RETURNS' is given twice"),
        ('[vocabulary]\n"Money back" = ["a"]\n"Money back" = [\n"b",\n]\nFees = ["c"]', '"Money back" is given twice'),
        ('[vocabulary]\nReturns = ["a"]\nReturns = ["b"]', "Returns is given twice"),
        ('[vocabulary]\nNode.js = ["node"]', "a name with a dot in it needs quotes"),
        ("[vocabulary]\nReturns = [1]", "'Returns' needs a list of phrases"),
        ('[vocabulary]\n_other = ["a"]', "'_other' is reserved"),
        ('vocabulary = ["Returns"]', "must be a table"),
    ],
)
def test_a_faulty_entry_names_itself(read, text, named):
    with pytest.raises(SettingsError) as refusal:
        read(text)
    assert named in str(refusal.value)
