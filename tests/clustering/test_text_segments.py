"""Chinese, Japanese and Korean: real words, and only nouns as labels."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from clustering import cluster, matching
from tests.clustering.reading import label_words
from tests.clustering.samples import labels


@pytest.mark.parametrize(
    ("text", "nouns"),
    [
        ("我们可能需要在北京的公园里管理数据库", "北京 公园 管理 数据库"),
        ("我們可能需要在北京的公園裡管理數據庫", "北京 公園 管理 數據庫"),
        ("本パッケージは画像処理を提供し、変換が可能です", "画像 処理 変換"),
        ("開発者たちは自動車の非同期通信を調べました", "開発者 自動車 非同期 通信"),
        ("ねことりんごの写真です", "ねこ りんご 写真"),
        ("이 편집기는 파일들을 공원에서 변환할 수 있습니다", "편집기 파일 공원"),
        ("다양한 플러그인과 데스크탑의 암호화가 가능합니다", "플러그인 데스크탑 암호화"),
        ("디렉토리를 전기주전자에 넣습니다", "디렉토리 전기 주전자"),
        ("Python으로 만든 XR-200용 C++ 컴파일러", "Python XR-200 C++ 컴파일러"),
    ],
)
def test_only_whole_nouns_can_make_a_label(text, nouns):
    assert label_words([text]) == [nouns]


@pytest.mark.parametrize(
    ("text", "word", "part"),
    [
        ("サーバーの設定を変更します", "サーバ", "バー"),
        ("東京都の天気は晴れです", "天気", "京都"),
        ("아이들이 공원에서 놉니다", "공원은", "공"),
        ("這是一個數據庫的問題", "数据库", "据"),
        ("他们在研究生物学", "生物学", "研究生"),
    ],
)
def test_the_callers_words_are_segmented_as_the_hits_are(text, word, part):
    assert matching([text], word) == [0]
    assert matching([text], part) == []
    assert matching([text], word, query=word) == []


PARKS = [f"{city} 공원{end} 있습니다" for city, end in [("서울", "에"), ("부산", "은"), ("대구", "이"), ("인천", "도")]]
PRICES = [f"{city}的房价是这样的" for city in ["北京", "深圳", "杭州", "成都"]]


def test_labels_are_words_without_their_particles():
    assert set(labels(cluster(PARKS + PRICES))) == {"공원", "房价"}


@pytest.mark.parametrize("option", ["stop_words", "blocked_labels"])
def test_a_word_is_ruled_out_whatever_its_particle(option):
    assert not any("공원" in label for label in labels(cluster(PARKS + PRICES, **{option: ["공원을"]})))


@pytest.mark.parametrize("word", ["画像の処理", "공원에서", "北京的公园"])
def test_no_character_upsets_a_segmenter(word):
    hits = [f"{word}{odd}{word}" for odd in ["\0", "\ud800", "ﷺ" * 900, "\U00020bb7", "\u3099", "\u3000", " EOS "]]
    assert matching(hits, word) == list(range(len(hits)))
    assert cluster([word * 100_000], word * 100_000, stop_words=[word * 20_000]).status == "complete"


def test_threads_share_the_segmenters():
    texts = [*PARKS, *PRICES, "画像の処理が可能です", "サーバーの設定を変更します"] * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: label_words([text]), texts)) == [label_words([text]) for text in texts]


def test_a_segmenter_is_loaded_by_its_script_and_nltk_by_its_algorithm():
    code = """
import sys, clustering
def loaded(): return {"rjieba", "sudachipy", "mecab_ko", "nltk"} & set(sys.modules)
clustering.warm_up()
clustering.cluster(["red wine", "große Füllmenge"])
clustering.cluster([*(f"red wine {number}" for number in range(200)), "红葡萄酒很好"])  # a stray
assert not loaded()
clustering.cluster(["아이들이 공원에서 놉니다"])
assert loaded() == {"mecab_ko"}
clustering.cluster(["red wine"], algorithm="ants-2007")
assert loaded() == {"mecab_ko", "nltk"}
"""
    subprocess.run([sys.executable, "-c", code], check=True)
