"""Static word embeddings: a table with a vector for each piece of a word, and the tokenizer that finds the pieces."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from clustering.compiled import Floats, Ints, step

_BLOCK = 4096  # rows converted at a time, so that loading needs little more memory than the result


@dataclass(frozen=True, eq=False)
class Model:
    table: Ints  # 8 bits a value: a quarter of the memory, and no measurable loss
    scales: Floats  # for each row
    pieces: Callable[[str], list[int]]
    tokenizer: Tokenizer
    built_in: bool

    @cached_property
    def typical(self) -> float:
        """The length of a telling word's vector. Models give shorter ones to words that say little."""
        rows = slice(None, None, max(1, len(self.table) // 2000))
        return float(np.median(np.linalg.norm(self.table[rows], axis=1) * self.scales[rows])) or 1.0

    def common_words(self) -> list[str]:
        """The English words that are common enough to be one piece."""
        pieces = self.tokenizer.get_vocab() if self.built_in else ()
        return sorted(piece[1:] for piece in pieces if piece[0] == "▁" and piece[1:].isascii() and piece[1:].isalpha())


@lru_cache(maxsize=4)
def load(name: str | None) -> Model:
    """The built-in model, or a model2vec model from a folder or the Hugging Face hub."""
    if not name:
        return _built_in()
    try:
        return _model2vec(Path(name) if Path(name).is_dir() else _download(name))
    except Exception as error:  # the three libraries raise many kinds, plain Exception among them
        raise ValueError(f"cannot load the model {name!r}: {error}") from error


def _built_in() -> Model:
    """WordLlama's weights, read from its wheel. Importing it would install a log handler and might download."""
    spec = importlib.util.find_spec("wordllama")
    if spec is None or spec.origin is None:
        raise ValueError("cannot load the built-in model: the package wordllama is not installed")
    folder = Path(spec.origin).parent
    tokenizer = Tokenizer.from_file(str(folder / "tokenizers" / "l2_supercat_tokenizer_config.json"))
    split = tokenizer.model.tokenize  # three times as fast as `encode`, and a word needs no normalising
    table, scales = _quantise(folder / "weights" / "l2_supercat_256.safetensors", "embedding.weight")
    return Model(table, scales, lambda word: [piece.id for piece in split("▁" + word)], tokenizer, built_in=True)


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    hf_hub_download(name, "tokenizer.json")
    return Path(hf_hub_download(name, "model.safetensors")).parent


def _model2vec(folder: Path) -> Model:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    table, scales = _quantise(folder / "model.safetensors", "embeddings")
    with safe_open(folder / "model.safetensors", "numpy") as file:
        names = file.keys()
        if "mapping" in names:  # a quantised vocabulary, in which pieces share rows
            rows = file.get_tensor("mapping")
            table, scales = table[rows], scales[rows]
        if "weights" in names:
            scales = (scales * file.get_tensor("weights")).astype(np.float32)
    if tokenizer.get_vocab_size() > len(table):
        raise ValueError(f"its tokenizer has {tokenizer.get_vocab_size()} pieces but there are {len(table)} vectors")
    for unknown in ("[UNK]", "<unk>"):
        if (row := tokenizer.token_to_id(unknown)) is not None:
            scales[row] = 0
    return Model(
        table, scales, lambda word: tokenizer.encode(word, add_special_tokens=False).ids, tokenizer, built_in=False
    )


def _quantise(path: Path, name: str) -> tuple[Ints, Floats]:
    with safe_open(path, "numpy") as file:
        source = file.get_slice(name)
        rows, width = source.get_shape()
        table, scales = np.empty((rows, width), np.int8), np.empty(rows, np.float32)
        for start in range(0, rows, _BLOCK):
            part = slice(start, min(rows, start + _BLOCK))
            block = source[part].astype(np.float32)
            scales[part] = np.maximum(np.abs(block).max(axis=1), 1e-12) / 127
            table[part] = np.rint(block / scales[part, None])
    return table, scales


@step
def add_word(
    vectors: Floats, row: int, weight: np.float32, word: int, pieces: Ints, counts: Ints, table: Ints, scales: Floats
) -> None:
    """Add a word's vector, which is the sum of its pieces', to a row of `vectors`."""
    vector = vectors[row]
    for i in range(counts[word]):
        piece = pieces[word, i]
        values, scale = table[piece], weight * scales[piece]
        for d in range(len(vector)):
            vector[d] += scale * np.float32(values[d])
