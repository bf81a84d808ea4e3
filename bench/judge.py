"""A stronger model than the product's own, which stands in for a reader: how near is a label to a hit in meaning?"""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from platformdirs import user_cache_path
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 160


def nearness(labels: Sequence[str], texts: tuple[str, ...]) -> np.ndarray:
    """[label, text]. What all the texts have in common does not count."""
    return np.stack([embed(label) for label in labels]) @ _centred(texts).T


@cache
def embed(text: str) -> np.ndarray:
    tokenizer, session = _model()
    ids = np.array([tokenizer.encode(text).ids])
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    vector = session.run(None, inputs)[0][0].mean(axis=0)
    return vector / np.linalg.norm(vector)


@cache
def _centred(texts: tuple[str, ...]) -> np.ndarray:
    """A list's vectors take a second or two, so they are kept on disk."""
    name = hashlib.sha256(ascii((MODEL, texts)).encode()).hexdigest()
    path = user_cache_path("antfacets-bench", ensure_exists=True) / f"{name}.npy"
    if not path.exists():
        np.save(path, np.stack([embed(text) for text in texts]))
    vectors = np.load(path)
    return vectors - vectors.mean(axis=0)


@cache
def _model() -> tuple[Tokenizer, onnxruntime.InferenceSession]:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return tokenizer, onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"), options)
