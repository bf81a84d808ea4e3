import pytest

from sidecar.facet.lucene import matcher


@pytest.mark.parametrize(
    ("pattern", "matches", "misses"),
    [
        ("[cC][aA].*", "Cars", "Big Cat"),
        ("([a-zA-Z]+ )+?[cC][aA][rR].*", "Cars", "Oscars"),
        ("^a$", "^a$", "a"),
        (r'"C++"|\.NET', "C++", "xNET"),
        (r"\d{2,}@", "10 €", "1a"),
        (r"[^\]é-ü]+", "a", "ö"),
        ("a|#", "a", ""),
        ("(a*)*b", "aab", "a" * 200),
    ],
)
def test_whole_keys_match(pattern, matches, misses):
    assert matcher(pattern)(matches)
    assert not matcher(pattern)(misses)


@pytest.mark.parametrize(
    "pattern", ["(a", "a)", "[a", '"a', "a\\", "a&b", "~a", "<1-5>", "[z-a]", "(a{999}){999}", "a" * 1001]
)
def test_a_pattern_that_cannot_be_run_is_refused(pattern):
    with pytest.raises(ValueError, match=r"partner|not supported|malformed|longer"):
        matcher(pattern)
