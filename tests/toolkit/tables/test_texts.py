"""What the text commands take for prose, for a word table, and for English."""

import gzip
import io
import warnings
from itertools import chain

import pandas as pd
import polars as pl
import pytest

import gazenlp
from gazenlp.cli import main
from gazenlp.tables.texts import read_text
from gazenlp.text.english import mostly_english

TABLE = "Sentence,position,word,cloze\nb,2,slept.,0\nb,1,Dogs,0\na,1,Why?,0.5\n"
GERMAN = "Der alte Leuchtturmwärter sah in der Nacht ein Schiff, das so nah an die Küste kam."


def file_sentences(path, kind=None):
    return list(read_text(path, kind=kind).sentences)


def file_words(path, kind=None):
    return list(chain(*file_sentences(path, kind)))


def workbook():
    stream = io.BytesIO()
    pd.read_csv(io.StringIO(TABLE)).to_excel(stream, index=False)
    return stream.getvalue()


TABLES = {
    "a.csv": TABLE,
    "a.txt": "My items\n\n" + TABLE.replace(",", "\t"),
    "a.csv.gz": gzip.compress(TABLE.replace(",", ";").encode()),
    "a.xlsx": workbook(),
    "a.jsonl": pd.read_csv(io.StringIO(TABLE)).to_json(orient="records", lines=True),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_word_table_gives_its_sentences(write, name):
    assert file_sentences(write(name, TABLES[name])) == [["Dogs", "slept."], ["Why?"]]


@pytest.mark.parametrize(
    "text",
    ["Three things count. They are\nlength, frequency, predictability\n", "a, word, b\nc, d, e"],
)
def test_prose_that_names_columns_is_prose(write, text):
    assert file_words(write("a.txt", text)) == text.split()


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "It rained.\n"), ("a.txt", "sentence, position, word\nand more")]
)
def test_a_file_that_may_be_either_needs_its_format(write, name, text):
    with pytest.raises(gazenlp.InputError, match="give its contents as a string"):
        file_sentences(write(name, text))
    assert file_words(write(name, text), "text") == text.split()


def test_the_command_names_its_flag_where_python_has_none(write, capsys):
    assert main(["saliency", str(write("a.csv", "It rained.\n"))]) == 1
    assert "give --format text if it is prose" in capsys.readouterr().err


def test_a_table_that_lacks_a_column_is_not_taken_for_prose(write):
    with pytest.raises(gazenlp.InputError, match=r"no column .*position"):
        file_sentences(write("a.txt", "word,frequency\nThe,50000\n"))


def test_a_tables_ids_are_kept(write, capsys):
    expected = [["b", 1, "Dogs"], ["b", 2, "slept."], ["a", 1, "Why?"]]
    assert main(["saliency", str(write("a.csv", TABLE))]) == 0
    written = pd.read_csv(io.StringIO(capsys.readouterr().out))
    for table in (written, gazenlp.saliency(write("a.csv", TABLE))):
        assert table[["sentence", "position", "word"]].to_numpy().tolist() == expected
    for frame in (pd.read_csv(write("a.csv", TABLE)), pl.read_csv(write("a.csv", TABLE))):
        table = gazenlp.saliency(frame)  # in the order given
        assert table.iloc[[1, 0, 2], :3].to_numpy().tolist() == expected
        assert table["ms"][[1, 0, 2]].tolist() == written["ms"].tolist()


@pytest.mark.parametrize("header", ["item", "text"])
def test_items_are_read_one_after_the_other(write, header):
    path = write("a.csv", f"{header},position,word\n7,1,Go\n7,2,on\n3,1,No.\n3,2,Stay.\n")
    expected = gazenlp.saliency([["Go", "on"], ["No."], ["Stay."]])
    for source in (path, pd.read_csv(path), pl.read_csv(path)):
        table = gazenlp.saliency(source)
        assert table["text"].astype(int).tolist() == [7, 7, 3, 3]
        assert table["sentence"].tolist() == [0, 0, 1, 2]
        assert table["ms"].tolist() == expected["ms"].tolist()


def test_items_under_another_name_are_refused_until_it_is_given():
    frame = pd.DataFrame({"stimulus": [1, 1, 2], "position": [1, 2, 1], "word": ["Go", "on", "No"]})
    with pytest.raises(gazenlp.InputError, match="no column text; name its header"):
        gazenlp.saliency(frame)
    assert gazenlp.saliency(frame, columns={"text": "stimulus"})["text"].tolist() == [1, 1, 2]


def test_a_frame_may_hold_several_readers_and_empty_tokens():
    plain = gazenlp.saliency(pd.DataFrame({"token": ["Go", ".", "Stay"], "tag": [*"V.V"]}))
    assert plain.iloc[:, :2].to_numpy().tolist() == [[0, 0], [0, 1], [1, 0]]
    tokens = {"token": ["Go", "\n", "on"] * 2, "reader": [*"aaabbb"], "position": [1, 2, 3] * 2}
    ms = gazenlp.saliency(pd.DataFrame(tokens))["ms"].tolist()
    assert ms[:3] == ms[3:]
    assert ms[1] == 0 < ms[0]


def test_a_frames_sentences_may_be_numbered_within_each_text():
    frame = pd.DataFrame({"Text": [*"aab"], "Sentence": [1, 2, 1], "word": ["Go", "Stay", "No"]})
    table = gazenlp.saliency(frame)
    assert table[["text", "sentence"]].to_numpy().tolist() == [["a", 1], ["a", 2], ["b", 1]]
    assert (table["saliency"] == 1).all()


def test_a_report_gives_each_word_once():
    report = {"RECORDING_SESSION_LABEL": [*"aabb"], "item": 1, "IA_ID": [1, 2] * 2}
    table = gazenlp.saliency(pd.DataFrame(report | {"IA_LABEL": ["Go", "on"] * 2}, [*"wxyz"]))
    assert table["word"].to_dict() == {"w": "Go", "x": "on"}


def test_a_long_tables_ids_stay_with_their_words():
    words = [(f"s{number // 7}", number, f"the{number}") for number in range(30_000)]
    frame = pd.DataFrame(words, columns=["sentence", "position", "word"])
    parts = [rows for _, rows in read_text(frame).chunks()]
    assert len(parts) == 2
    assert pd.concat(parts, ignore_index=True).equals(frame)


def test_a_list_that_could_be_tokens_or_sentences_is_refused():
    tokens = ["We", "flew", "to", "New York", "today", "."]
    with pytest.raises(gazenlp.InputError, match="tokens or sentences"):
        gazenlp.saliency(tokens)
    assert gazenlp.saliency([tokens])["word"].tolist() == tokens
    assert gazenlp.saliency(tokens, lines=True)["sentence"].max() == 5
    sentences = pl.Series(["Stop!", "We flew on."])
    assert gazenlp.saliency(sentences)["sentence"].tolist() == [0, 1, 1, 1]


def test_a_string_that_names_a_file_gets_a_note():
    with pytest.warns(UserWarning, match=r"give Path\('words.csv'\)"):
        assert list(read_text("words.csv").sentences) == [["words.csv"]]


@pytest.mark.filterwarnings("ignore:.*no faithful paraphrase")
@pytest.mark.parametrize("command", ["compress", "paraphrase"])
def test_a_blank_line_stays_in_its_place(write, capsys, command):
    text = "\nWhy did the ferry leave?\n \nWhat is rain?\n\n"
    assert main([command, str(write("a.txt", text)), "--lines"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert list(map(bool, lines)) == [False, True, False, True, False]
    assert lines == getattr(gazenlp, command)(text, lines=True)


@pytest.mark.parametrize(
    ("text", "english"),
    [
        (GERMAN, False),
        ("La lectura es un proceso muy complejo para los niños.", False),
        ("Le chat dort sur la table de la cuisine.", False),
        ("Dit is een korte zin in het Nederlands.", False),
        ("Старый смотритель маяка увидел корабль.", False),
        ("灯塔的老看守在夜里看到一艘船慢慢靠近海岸。", False),
        ("Tyrosine phosphorylation of STAT5 inhibits apoptosis in murine lymphocytes.", True),
        ("Angela Merkel met François Hollande in Rio de Janeiro.", True),
        ("Gulls circled overhead.", True),
        ("Hola 123", True),  # too short to say
    ],
)
def test_telling_english(text, english):
    assert mostly_english(text.split()) == english


@pytest.mark.parametrize("command", ["simulate", "saliency", "compress", "paraphrase"])
def test_another_language_gets_a_warning_and_its_result(write, capsys, command):
    assert main([command, str(write("de.txt", GERMAN))]) == 0
    out, error = capsys.readouterr()
    (note,) = [line for line in error.splitlines() if "only questions" not in line]
    assert out
    assert "de.txt: it seems to be mostly not English" in note
    assert "--language de" in note


def test_the_calls_warn_too():
    for source in (GERMAN, [GERMAN], pd.DataFrame({"word": GERMAN.split()})):
        with pytest.warns(UserWarning, match="not English"):
            gazenlp.saliency(source)
    with warnings.catch_warnings(action="error"):
        gazenlp.saliency("The keeper watched the horizon.")
