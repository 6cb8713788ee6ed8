"""What the text commands take for prose, for a word table, and for English."""

import gzip
import io
import warnings
from itertools import chain

import pandas as pd
import pytest

import gazenlp
from gazenlp.cli import main
from gazenlp.text.english import mostly_english
from gazenlp.text.sentences import file_sentences

TABLE = "Sentence,position,word,cloze\nb,2,slept.,0\nb,1,Dogs,0\na,1,Why?,0.5\n"
GERMAN = "Der alte Leuchtturmwärter sah in der Nacht ein Schiff, das so nah an die Küste kam."


def workbook():
    stream = io.BytesIO()
    pd.read_csv(io.StringIO(TABLE)).to_excel(stream, index=False)
    return stream.getvalue()


TABLES = {
    "a.csv": TABLE,
    "a.txt": "My items\n\n" + TABLE.replace(",", "\t"),
    "a.csv.gz": gzip.compress(TABLE.replace(",", ";").encode()),
    "a.xlsx": workbook(),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_word_table_gives_its_sentences(write, name):
    assert list(file_sentences(write(name, TABLES[name]))) == [["Dogs", "slept."], ["Why?"]]


@pytest.mark.parametrize(
    "text",
    ["Three things count. They are\nlength, frequency, predictability\n", "a, word, b\nc, d, e"],
)
def test_prose_that_names_columns_is_prose(write, text):
    assert [*chain(*file_sentences(write("a.txt", text)))] == text.split()


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "It rained.\n"), ("a.txt", "sentence, position, word\nand more")]
)
def test_a_file_that_may_be_either_needs_its_format(write, name, text):
    with pytest.raises(gazenlp.InputError, match="give --format text"):
        list(file_sentences(write(name, text)))
    assert [*chain(*file_sentences(write(name, text), "text"))] == text.split()


def test_a_table_that_lacks_a_column_is_not_taken_for_prose(write):
    with pytest.raises(gazenlp.InputError, match="no column sentence, position"):
        file_sentences(write("a.txt", "word,frequency\nThe,50000\n"))


def test_saliency_scores_a_tables_words(write, capsys):
    assert main(["saliency", str(write("a.csv", TABLE))]) == 0
    words = pd.read_csv(io.StringIO(capsys.readouterr().out))["word"].tolist()
    assert words == gazenlp.saliency(write("a.csv", TABLE))["word"].tolist()
    assert words == ["Dogs", "slept.", "Why?"]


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
    assert out and "de.txt: it seems to be mostly not English" in note


def test_the_calls_warn_too():
    with pytest.warns(UserWarning, match="not English"):
        gazenlp.saliency(GERMAN)
    with warnings.catch_warnings(action="error"):
        gazenlp.saliency("The keeper watched the horizon.")
