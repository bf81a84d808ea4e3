"""The setting `vocabulary`, in both virtual fields, the `topics` key and `antfacets check`."""

import pytest
from click.testing import CliRunner

from sidecar.commands.cli import main
from tests.support import corpus
from tests.support.all_matches import ALL, counted_and_clicked, facet, key, narrowed, phrase, total
from tests.support.searches import FACET, JAGUAR, counts, groups, ids, selecting
from tests.support.sidecar import serving

DOCUMENTS = corpus.documents()
UNUSED = "".join(f'"Name {n}" = ["word{n}x", "big thing{n}x"]\n' for n in range(2000))
CONFIG = f"""
budget = 20

[vocabulary]
Drivetrain = ["V8 engine", "brakes"]
Pastimes = ["knitting", "chess", "ukulele"]
Games = ["chess", "ukulele"]
Everything = ["jaguar"]
Fur = ["spotted fur"]
{UNUSED}
[indices."shop-*".vocabulary]
Drivetrain = ["horsepower"]
"C++" = ["kernel"]

[indices."*"]
"""


def holding(*phrases):
    return {id_ for id_, one in DOCUMENTS.items() if any(text in one["body"] for text in phrases)}


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "antfacets.toml"
    path.write_text(CONFIG)
    return path


@pytest.fixture(scope="module")
def named(cluster, config):
    with serving(cluster.url, "--config", config, "--workers", 1) as started:
        yield started


@pytest.fixture(scope="module")
def shop(cluster):
    with corpus.indexed(cluster, DOCUMENTS, prefix="shop") as name:
        yield name


def test_a_name_is_a_topic_of_the_top_hits_and_can_be_clicked(named, web):
    reply = named.json(f"/{web}/_search", {"query": JAGUAR, "aggs": FACET})
    for name, wanted in (("Drivetrain", holding("V8 engine", "brakes")), ("Fur", holding("spotted fur"))):
        assert groups(reply)[name] == set(ids(named.json(f"/{web}/_search", selecting(name)))) == wanted
        assert counts(reply["aggregations"]["t"])[name] == len(wanted)


def test_a_name_counts_and_selects_any_of_its_phrases_over_all_matches(named, cluster, big):
    either = {"bool": {"should": [phrase("V8 engine"), phrase("brakes")]}}
    assert counted_and_clicked(named, big)["Drivetrain"] == total(cluster, big, narrowed(either)) > 100
    assert total(named, big, {"term": {ALL: {"value": "drivetrain", "case_insensitive": True}}}) > 100


@pytest.mark.parametrize("field", ["_topics", ALL])
def test_a_name_needs_three_hits_and_not_nearly_all_and_takes_the_place_of_its_phrases(named, web, field):
    found = counts(facet(named, web, terms={"field": field, "size": 50}))
    assert found["Pastimes"] == 3
    assert {text.casefold() for text in found}.isdisjoint({"games", "everything", "v8 engine", "spotted fur"})


def test_a_rare_name_is_not_pushed_off_the_first_page(named, web):
    assert "Pastimes" in counts(facet(named, web))


def test_a_name_stays_beside_a_selected_key_that_only_looks_like_it(named, web):
    found = counts(facet(named, web, terms={"size": 50}, post_filter=key("fur")))
    assert found["fur"] == found["Fur"] == len(holding("spotted fur"))


@pytest.mark.parametrize("field", ["_topics", ALL])
def test_an_indexs_names_are_added_and_replace_general_ones(named, shop, web, field):
    found = counts(facet(named, shop, terms={"field": field, "size": 50}))
    assert (found["Drivetrain"], found["C++"], found["Pastimes"]) == (
        len(holding("horsepower")),
        len(holding("kernel")),
        3,
    )
    across = counts(facet(named, f"{shop},{web}", params="topics.window=200", terms={"field": field, "size": 50}))
    assert across["Drivetrain"] == 2 * len(holding("V8 engine", "brakes", "horsepower"))


def test_a_name_with_more_phrases_than_a_query_can_hold_costs_no_other_key(cluster, web):
    phrases = ", ".join(f'"thing{n}x"' for n in range(600))
    with serving(cluster.url, "--workers", 1, "--vocabulary", f'Huge = ["brakes", {phrases}]') as sidecar:
        found = counted_and_clicked(sidecar, web)
    assert len(found) >= 3
    assert "Huge" not in found


def test_check_shows_the_names(cluster, config, web):
    result = CliRunner().invoke(
        main, ["check", "--upstream", cluster.url, "--config", str(config), "--index", web, "--query", "jaguar"]
    )
    assert result.exit_code == 0, result.output
    assert "Drivetrain" in result.output
