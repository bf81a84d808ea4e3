"""The layouts in which model2vec saves a model."""

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models

from clustering.vectors import embeddings


def write(folder, table_name):
    folder.mkdir(exist_ok=True)
    Tokenizer(models.WordLevel({"pear": 0, "engine": 1, "[UNK]": 2}, "[UNK]")).save(str(folder / "tokenizer.json"))
    save_file({table_name: np.array([[2, 0], [0, 3], [1, 1]], np.float32)}, folder / "model.safetensors")


def vector(model, word):
    piece = model.cut([word])[0][0]
    return model.table[piece] * model.scales[piece]


@pytest.mark.parametrize("subfolder", ["", "0_StaticEmbedding"])
@pytest.mark.parametrize("table_name", ["embeddings", "embedding.weight"])
def test_each_layout_loads_from_a_folder_and_from_the_hub(tmp_path, monkeypatch, subfolder, table_name):
    def download(_, file, subfolder):
        if not (tmp_path / subfolder / file).exists():
            raise LocalEntryNotFoundError(file)
        return str(tmp_path / subfolder / file)

    write(tmp_path / subfolder, table_name)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    for name in (str(tmp_path), f"example/{tmp_path.name}"):
        assert vector(embeddings.load(name), "engine") == pytest.approx([0, 3])


def test_another_kind_of_model_is_named_as_such(tmp_path):
    write(tmp_path, "encoder.layer.0.weight")
    with pytest.raises(ValueError, match="not a static model"):
        embeddings.load(str(tmp_path))
