"""Length, frequency and predicted gaze for text that is not English."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from wordfreq import get_frequency_dict, word_frequency

import gazenlp
from gazenlp.cli import main
from gazenlp.predict import gaze_models
from gazenlp.text.features import frequency, lengths_and_zipfs, text_features, word_length

POINTED = "הַיֶּלֶד קָרָא סֵפֶר"
UNPOINTED = "הילד קרא ספר"


@pytest.mark.parametrize(
    ("language", "text"),
    [("fr", "L’homme n’a pas dit qu’elle partait."), ("it", "Un’amica dell’uomo c’era.")],
)
def test_a_curly_apostrophe_does_not_change_a_frequency(language, text):
    straight = text.replace("’", "'")
    expected = [word_frequency(word, language) * 1e6 for word in straight.split()]
    assert min(expected) > 0.1
    np.testing.assert_allclose(gazenlp.predictors(text, language=language)["frequency"], expected)
    assert [frequency(word, language) for word in text.split()] == expected


@pytest.mark.parametrize(
    ("word", "length"),
    [
        ("كَتَبَ", 3),  # Arabic vowels stand above or below a letter
        ("किताबें", 5),  # some Hindi vowels stand beside a letter, and take room
        ("می\u200cروم", 5),  # the Persian half space only stops two letters from joining
        ("за\u0301мок,", 6),  # a Russian stress mark
        ("café", 4),
        ("\u0301", 1),  # a mark with no letter is shown alone
    ],
)
def test_a_mark_on_a_letter_takes_no_room(word, length):
    assert word_length(word) == length


def test_hebrew_reads_alike_with_and_without_its_vowel_marks():
    assert gazenlp.predictors(POINTED, language="he")["length"].tolist() == [4, 3, 3]
    for control in (None, "length"):
        pointed = gazenlp.saliency(f"{POINTED} .", language="he", control=control)
        unpointed = gazenlp.saliency(f"{UNPOINTED} .", language="he", control=control)
        assert pointed["ms"].equals(unpointed["ms"])


@pytest.mark.parametrize(("language", "floor"), [("en", 0.01), ("hu", 1), ("tr", 1)])
def test_an_unlisted_word_is_as_rare_as_the_rarest_listed_one(language, floor):
    rarest_listed = min(get_frequency_dict(language, "best").values()) * 1e6
    assert rarest_listed == pytest.approx(floor, rel=0.03)
    assert gazenlp.predictors("xqzzy", language=language)["frequency"].tolist() == [floor]
    _, zipfs = lengths_and_zipfs(text_features([["xqzzy"]], language))
    assert zipfs == pytest.approx([np.log10(floor) + 3])


@pytest.mark.parametrize(("language", "word"), [("hr", "nije"), ("bs", "nije"), ("sr", "није")])
def test_croatian_bosnian_and_serbian_share_a_list(language, word, caplog):
    table = gazenlp.predictors(word, language=language)
    assert table["frequency"][0] == pytest.approx(word_frequency("nije", "sh") * 1e6)
    assert not caplog.records


@pytest.mark.parametrize(
    ("text", "can_be_named"),
    [
        ("他们 昨天 晚上 一起 在 学校 附近 吃饭", False),
        ("ฉัน ชอบ อ่าน หนังสือ มาก ทุก วัน", False),
        ("Старый смотритель увидел ночью корабль.", True),
    ],
)
def test_naming_the_language_is_advised_only_where_that_can_work(text, can_be_named):
    with warnings.catch_warnings(record=True, action="always") as caught:
        gazenlp.predictors(text)
    (message,) = [str(note.message) for note in caught if note.category is UserWarning]
    assert "mostly not English" in message
    assert ('language="de"' in message) == can_be_named


@pytest.mark.filterwarnings("error::UserWarning")
def test_another_language_has_its_own_frequencies(write, capsys):
    assert main(["saliency", str(write("a.txt", "Er sah nicht Dachs")), "--language", "de"]) == 0
    common = pd.read_csv(io.StringIO(capsys.readouterr().out))["ms"]
    rare = gazenlp.saliency("Er sah ficht Dachs", language="de")["ms"]
    assert rare[2] > common[2] + 20


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("language", "uses_vectors"), [("en", True), ("de", False)])
def test_only_english_uses_the_word_vectors(language, uses_vectors, monkeypatch):
    before = gazenlp.saliency("die war", language=language)["ms"]
    monkeypatch.setattr(gaze_models, "vector_key", lambda word: "the")
    after = gazenlp.saliency("die war", language=language)["ms"]
    assert before.equals(after) != uses_vectors


def test_capitals_and_sentence_ends_are_known_in_other_scripts():
    capital, small = text_features([["Корабль", "корабль"]], "ru")[:, 3]
    assert (capital, small) == (1, 0)
    for language, text in {"hi": "वह आया। वह गया।", "de": "„Komm her.“ Er kam."}.items():
        assert gazenlp.saliency(text, language=language)["sentence"].tolist() == [0, 0, 1, 1]


def test_language_is_not_short_for_language_model(write, capsys):
    assert (
        main(["saliency", str(write("a.txt", "Go.")), "--language", "distilbert/distilgpt2"]) == 1
    )
    assert "named with --language-model" in capsys.readouterr().err
