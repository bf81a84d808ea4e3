"""Detection, stop words, stemmers, tokens and models."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from clustering import Hit, cluster, matching
from clustering.package_data import package_folder
from clustering.text import languages, lexicon, terms
from clustering.vectors import embeddings
from tests.clustering.reading import label_words
from tests.clustering.samples import member_sets, mixture

# A sentence, a word of it in another inflection, and one of its stop words.
SENTENCES = {
    "English": ("The children were running through the gardens", "garden", "through"),
    "German": ("Die Kinder spielen mit den Katzen in einem Garten", "Katze", "einem"),
    "French": ("Les enfants jouent avec les chevaux dans l'école", "cheval écoles", "avec"),
    "Spanish": ("Los niños juegan con los caballos en el jardín", "caballo", "con"),
    "Italian": ("I bambini giocano con i cavalli nel giardino", "cavallo", "nel"),
    "Portuguese": ("As crianças estão brincando com os cavalos no jardim", "cavalo", "com"),
    "Dutch": ("De kinderen spelen met de paarden in het bos", "paard", "het"),
    "Swedish": ("Barnen leker med hästarna och hundarna i trädgården", "hund", "och"),
    "Polish": ("Dzieci bawią się z kotami oraz psami w ogrodzie", "kot", "się"),
    "Russian": ("Дети играют с лошадьми и собаками около дома", "собака", "около"),
    "Turkish": ("Çocuklar bahçede kitapları okumak için toplandı", "kitap", "için"),
    "Arabic": ("يلعب الأطفال في الحديقة مع المعلمين", "معلم", "في"),
    "Chinese": ("孩子们在公园里和他们的朋友一起玩耍", "孩子 公园", "的"),
    "Japanese": ("子供たちは公園でサッカーをしています", "サッカー", "しています"),
    "Korean": ("아이들이 공원에서 축구를 합니다 그리고 집에 갑니다", "공원 축구", "그리고"),
}


@pytest.mark.parametrize("name", SENTENCES)
def test_a_language_is_detected_and_has_its_stemmer_and_stop_words(name):
    sentence, inflected, stop_word = SENTENCES[name]
    assert cluster([sentence]).languages == (name,)
    assert matching([sentence], inflected) == [0]
    assert matching([sentence], stop_word) == []


def test_a_hit_hint_beats_the_list_hint_which_beats_detection():
    sentence = SENTENCES["English"][0]
    hits = [Hit("a", sentence, "German"), Hit("b", sentence, "de-AT"), Hit("c", sentence, "no such language")]
    assert cluster(hits).languages == ("German", "English")
    assert cluster(hits, language="fr").languages == ("German", "French")


def test_a_text_too_short_to_tell_takes_the_language_of_its_script():
    assert cluster([SENTENCES["German"][0], SENTENCES["Russian"][0], "Ufo", "Ум"]).languages == ("German", "Russian")


def vocabulary():
    return sorted(set(re.findall(r"\w+", Path(__file__).with_name("model_labelled.json").read_text("utf8").lower())))


def test_the_2007_algorithm_uses_porter():
    english = languages.english()
    assert english.stem(["generously"]) + languages.with_porter(english).stem(["generously"]) == ["generous", "gener"]


def test_pieces_are_those_of_the_tokenizer():
    path = next(package_folder("wordllama").glob("tokenizers/*.json"))
    tokenizer, words = Tokenizer.from_file(str(path)), [*vocabulary(), "füllmenge"]
    pieces = [[piece for piece in row if piece >= 0] for row in embeddings.load(None).cut(words).tolist()]
    assert pieces == [tokenizer.encode(word, add_special_tokens=False).ids for word in words]


def test_a_crowded_lexicon_gives_the_same_topics(monkeypatch):
    hits, _ = mixture(descaling=9, drums=8)
    expected = cluster(hits)
    monkeypatch.setattr(lexicon, "SLOTS", 4)
    crowded = lexicon.Lexicon(embeddings.load(None).cut)
    monkeypatch.setattr(lexicon, "of", lambda model: crowded)
    assert cluster(hits) == cluster(hits) == expected


def test_tokens():
    text = "Rice's O'Brien, e-mail XR-200 open-air C++/C# (.NET) 3.5 end.Next F/A-18 don't 水壶 ケトルの"
    tokens = terms.analyse([text], [languages.english()], embeddings.load(None).cut).tokens
    found = " ".join(text[start:end] for start, end in zip(tokens.start, tokens.end, strict=True))
    assert found == "Rice O'Brien e-mail XR-200 open air C++ C# .NET 3.5 end Next F/A-18 don 水壶 ケトル の"


def write_model(folder, words, vectors):
    """A model2vec folder."""
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate([*words, "[UNK]"])}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file({"embeddings": np.array(vectors, np.float32)}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"model_type": "model2vec"}))


def test_a_model_folder_decides_what_is_alike(tmp_path):
    words = ["apple", "engine", "river", "violin", "pear", "motor", "stream", "cello"]
    write_model(tmp_path, words, [[1, 0]] * 4 + [[0, 1]] * 4 + [[1, 1]])
    assert sorted(member_sets(cluster(words, model=str(tmp_path))), key=min) == [{0, 1, 2, 3}, {4, 5, 6, 7}]


def test_a_broken_model_is_named(tmp_path):
    write_model(tmp_path, ["apple", "pear"], [[1, 0]])
    with pytest.raises(ValueError, match=f"{tmp_path.name}.*3 pieces"):
        cluster(["apple"], model=str(tmp_path))


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("fr", "L'outil d’images qu'il faut lorsqu'on n'a plus d'IP, jusqu'à aujourd'hui", "outil images IP"),
        ("fr", "Ainsi, le but de celui-ci est également le mot de passe d'une personne", "but mot passe personne"),
        ("it", "Dell'acqua e un'ancora di lavoro, però", "acqua lavoro"),
        ("de", "Dabei wurde bereits die Not der Stadt außerdem immer größer", "Not Stadt größer"),
        ("es", "Quizás el empleo cuyo valor sube", "empleo valor sube"),
    ],
)
def test_elisions_and_stop_words_leave_the_nouns(language, text, words):
    assert label_words([text], language=language) == [words]


def test_english_stop_words_are_borrowed_but_do_not_count_as_a_list_of_a_languages_own():
    assert label_words(["kapu the with"], language="Latvian") == ["kapu"]
    assert not languages.named("Latvian").stop_words


def test_hebrew_has_stop_words():
    assert label_words(["יש ריח של עשן"]) == ["ריח עשן"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Η πίεση του λέβητα και της αντλίας είναι χαμηλή", "πίεση λέβητα αντλίας χαμηλή"),
        ("نحتاج إلى صيانة المصعد أو الدرج", "نحتاج صيانة المصعد الدرج"),
        ("এই ক্যামেরা এবং ব্যাটারি ভালো না", "ক্যামেরা ব্যাটারি ভালো"),
    ],
)
def test_the_commonest_words_make_up_for_a_poor_or_missing_stop_list(text, words):
    assert label_words([text]) == [words]
