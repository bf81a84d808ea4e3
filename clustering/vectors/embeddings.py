"""Static word embeddings: a table with a vector for each piece of a word, and a way to cut words into pieces."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from clustering.compiled import Floats, Ints, step
from clustering.package_data import package_folder
from clustering.text.lexicon import MOST_PIECES, Cut
from clustering.vectors.pieces import WORD_START, BytePairs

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
def add_word(vector: Floats, weight: np.float32, pieces: Ints, table: Ints, scales: Floats) -> None:
    """Add a word's vector, which is the sum of its pieces', to `vector`."""
    for piece in pieces:
        if piece < 0:
            break
        values, scale = table[piece], weight * scales[piece]
        for d in range(len(vector)):
            vector[d] += scale * np.float32(values[d])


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
    tokenizer = json.loads((folder / "tokenizers" / "l2_supercat_tokenizer_config.json").read_bytes())
    vocabulary: dict[str, int] = tokenizer["model"]["vocab"]
    table, scales = _quantise(folder / "weights" / "l2_supercat_256.safetensors")
    return Model(table, scales, BytePairs(vocabulary), built_in=True)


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
    from tokenizers import Tokenizer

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
    for meaningless in ("[UNK]", "<unk>", WORD_START):
        if (row := tokenizer.token_to_id(meaningless)) is not None:
            scales[row] = 0

    def cut(words: list[str]) -> Ints:
        found = (tokenizer.encode(word, add_special_tokens=False).ids for word in words)  # a batch would start threads
        return np.array([(pieces + [-1] * MOST_PIECES)[:MOST_PIECES] for pieces in found], np.int32)

    return Model(table, scales, cut)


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
