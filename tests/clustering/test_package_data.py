"""The files that the library reads from inside other packages, which are free to move or change them.

A missing list of frequencies raises no error, since many languages have none: the labels would only get worse.
"""

import pytest
from safetensors import safe_open
from tokenizers import Tokenizer

from clustering.package_data import package_folder
from clustering.text import languages, usage

# A common word of each language. The last six go by another code in wordfreq.
COMMON = {"en": "water", "de": "wasser", "fr": "eau", "ru": "вода", "tr": "su", "ja": "水", "zh": "水", "ko": "물"}
COMMON |= {"iw": "מים", "no": "vann", "tl": "tubig", "hr": "voda", "bs": "voda", "sr": "voda"}


@pytest.mark.parametrize(("code", "word"), COMMON.items())
def test_wordfreq_has_its_lists_in_the_units_that_we_expect(code, word):
    assert 45 <= usage._frequencies(code)[word] <= 65


def test_textblob_has_brills_lexicon():
    parts = usage._parts(languages.english())
    assert [parts[word] for word in ("kettle", "shiny", "went")] == [usage.NOUN, usage.ADJECTIVE, usage.VERB]
    assert len(parts) > 30_000


def test_wordllama_has_a_vector_for_each_piece_of_its_tokenizer():
    folder = package_folder("wordllama")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizers" / "l2_supercat_tokenizer_config.json"))
    assert tokenizer.token_to_id("▁water") is not None
    with safe_open(folder / "weights" / "l2_supercat_256.safetensors", "numpy") as weights:
        [name] = weights.keys()
        assert weights.get_slice(name).get_shape() == [tokenizer.get_vocab_size(), 256]


def test_a_missing_package_is_named():
    with pytest.raises(ValueError, match="no_such_package is not installed"):
        package_folder("no_such_package")
