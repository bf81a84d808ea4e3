"""Static word embeddings: a table with a vector for each piece of a word, and a way to cut words into pieces."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from clustering.compiled import Floats, Ints, kernel, step
from clustering.package_data import package_folder
from clustering.text.lexicon import MOST_PIECES, Cut

# Unit vectors are scaled by this and rounded. Every partial sum of a dot product is then an integer below 2**24, which
# is exact in 32 bits, so the result is the same with any BLAS and any number of threads.
EXACT = 2048

_WORD_START = "▁"
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u1f00-\U0010ffff]")  # than Latin
_BLOCK = 2048  # rows converted at a time, so that loading needs little more memory than the result
# model2vec saves its own layout, or that of sentence-transformers.
_SUBFOLDERS = ("", "0_StaticEmbedding")
_TABLE_NAMES = ("embeddings", "embedding.weight")


@dataclass(frozen=True, eq=False)
class Model:
    table: Ints  # 8 bits a value, for a quarter of the memory
    scales: Floats  # for each row
    cut: Cut
    built_in: bool = False

    def sums(self, pieces: Ints, word: Ints, weight: Floats, row: Ints, rows: int) -> Floats:
        """[row, dimension]: weighted sums of word vectors. `word`, `weight` and `row` have an entry for each summand.

        `pieces` is [word, piece], and a word's vector is the sum of its pieces'. If `weight` has several rows, so has
        the result: each vector is then read from memory once for all of them.
        """
        weights = np.atleast_2d(weight.astype(np.float32, copy=False))
        sums = np.zeros((len(weights), rows, self.table.shape[1]), np.float32)
        _add(self.table, self.scales, pieces, word.astype(np.int32, copy=False), weights, row.astype(np.int32), sums)
        return sums if weight.ndim > 1 else sums[0]

    def vectors(self, pieces: Ints) -> Floats:
        """[word, dimension], from [word, piece]."""
        each = np.arange(len(pieces))
        return self.sums(pieces, each, np.ones(len(pieces)), each, len(pieces))


@lru_cache(maxsize=4)
def load(name: str | None) -> Model:
    """The built-in model, or a model2vec model from a folder or the Hugging Face hub."""
    if not name:
        return _built_in()
    try:
        return _model2vec(Path(name) if Path(name).is_dir() else _download(name))
    except Exception as error:  # the three libraries raise many kinds, plain Exception among them
        raise ValueError(f"cannot load the model {name!r}: {error}") from error


@step
def _add(table: Ints, scales: Floats, pieces: Ints, word: Ints, weights: Floats, row: Ints, sums: Floats) -> None:
    for i in range(len(word)):
        for way in range(len(weights)):
            total, weight = sums[way, row[i]], weights[way, i]
            for piece in pieces[word[i]]:
                if piece < 0 or weight == 0:
                    break
                values, scale = table[piece], weight * scales[piece]
                for d in range(len(total)):
                    total[d] += scale * np.float32(values[d])


@kernel
def to_exact_length(vectors: Floats) -> Floats:
    """Scale each row to the length `EXACT` and round it, in place."""
    for t in range(len(vectors)):
        vector = vectors[t]
        scale = np.float32(EXACT / np.sqrt(dot(vector, vector) + 1e-12))
        for d in range(len(vector)):
            vector[d] = np.rint(vector[d] * scale)
    return vectors


@kernel
def lengths_of(vectors: Floats) -> Floats:
    lengths = np.empty(len(vectors), np.float32)
    for row in range(len(vectors)):
        lengths[row] = np.sqrt(dot(vectors[row], vectors[row]))
    return lengths


@step
def dot(left: Floats, right: Floats) -> float:
    """Four sums at once, in a fixed order: nearly as fast as letting the compiler choose one for each machine."""
    a = b = c = e = np.float32(0)
    whole = len(left) // 4 * 4
    for d in range(0, whole, 4):
        a, b = a + left[d] * right[d], b + left[d + 1] * right[d + 1]
        c, e = c + left[d + 2] * right[d + 2], e + left[d + 3] * right[d + 3]
    for d in range(whole, len(left)):
        a += left[d] * right[d]
    return float(a + b + c + e)


def _built_in() -> Model:
    folder = package_folder("wordllama")
    tokenize = Tokenizer.from_file(str(folder / "tokenizers" / "l2_supercat_tokenizer_config.json")).model.tokenize
    table, scales = _quantise(folder / "weights" / "l2_supercat_256.safetensors")

    def pieces(word: str) -> list[int]:
        if not _OTHER_SCRIPT.search(word):
            return [piece.id for piece in tokenize(_WORD_START + word)]
        # The model knows only the letters of such a word, and finds any two alike. So each run of three letters gets
        # an arbitrary piece, and two words are alike only as far as they are spelled alike.
        return [zlib.crc32(f" {word} "[at : at + 3].encode(errors="replace")) % len(table) for at in range(len(word))]

    return Model(table, scales, partial(_cut, pieces), built_in=True)


def _cut(pieces: Callable[[str], list[int]], words: list[str]) -> Ints:
    """One word at a time, as a tokenizer starts threads for a batch."""
    found = [pieces(word)[:MOST_PIECES] for word in words]
    padded = np.full((len(words), MOST_PIECES), -1, np.int32)
    padded[np.arange(MOST_PIECES) < np.fromiter(map(len, found), int)[:, None]] = list(chain.from_iterable(found))
    return padded


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    if name.startswith((".", "/", "~")):
        raise FileNotFoundError("there is no such folder")

    def files_in(subfolder: str) -> Path:
        weights = hf_hub_download(name, "model.safetensors", subfolder=subfolder)
        hf_hub_download(name, "tokenizer.json", subfolder=subfolder)
        return Path(weights).parent

    try:
        return files_in(_SUBFOLDERS[0])
    except EntryNotFoundError:
        return files_in(_SUBFOLDERS[1])


def _model2vec(folder: Path) -> Model:
    folder = next((folder / one for one in _SUBFOLDERS if (folder / one / "model.safetensors").exists()), folder)
    table, scales = _quantise(folder / "model.safetensors")
    with safe_open(folder / "model.safetensors", "numpy") as file:
        names = file.keys()
        if "mapping" in names:  # a quantised vocabulary, in which pieces share rows
            rows = file.get_tensor("mapping")
            table, scales = table[rows], scales[rows]
        if "weights" in names:
            scales = (scales * file.get_tensor("weights")).astype(np.float32)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    if tokenizer.get_vocab_size() > len(table):
        raise ValueError(f"its tokenizer has {tokenizer.get_vocab_size()} pieces but there are {len(table)} vectors")
    for meaningless in ("[UNK]", "<unk>", _WORD_START):
        if (row := tokenizer.token_to_id(meaningless)) is not None:
            scales[row] = 0
    return Model(table, scales, partial(_cut, lambda word: tokenizer.encode(word, add_special_tokens=False).ids))


def _quantise(path: Path) -> tuple[Ints, Floats]:
    with safe_open(path, "numpy") as file:
        names = [name for name in file.keys() if name in _TABLE_NAMES]  # noqa: SIM118
        if not names:
            raise ValueError(f"it is not a static model: it has no table named {' or '.join(_TABLE_NAMES)}")
        source = file.get_slice(names[0])
        rows, width = source.get_shape()
        table, scales = np.empty((rows, width), np.int8), np.empty(rows, np.float32)
        for start in range(0, rows, _BLOCK):
            part = slice(start, min(rows, start + _BLOCK))
            block = source[part].astype(np.float32)
            scales[part] = np.maximum(np.abs(block).max(axis=1), 1e-12) / 127
            table[part] = np.rint(block / scales[part, None])
    return table, scales
