"""`gazenlp check`, and through it each kind of file that is easily misread."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from gazenlp import InputError
from gazenlp.cli import main
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import VectorOrigin
from gazenlp.corpora.vectors import WordVectors
from lib.data.prepare import prepare_corpus
from lib.data.settings import Corpus

WORDS = ["He", "said", '"stay', 'here"', "twice."]
EYELINK = {
    "reader": "RECORDING_SESSION_LABEL",
    "position": "IA_ID",
    "word": "IA_LABEL",
    "total": "IA_DWELL_TIME",
}


def gaze(reader="ann", text="1", words=WORDS, total=200):
    """Return one trial of a gaze corpus."""
    positions = range(1, len(words) + 1)
    return pd.DataFrame(
        {"reader": reader, "text": text, "position": positions, "word": words, "total": total}
    )


def csv(*frames, **options):
    return pd.concat(frames).to_csv(index=False, **options)


def tabs(frame, write_cell=str):
    """Return a table as tab-separated text, without any quoting of its own."""
    rows = [map(write_cell, row) for row in frame.values]
    return "".join("\t".join(row) + "\n" for row in [frame.columns, *rows])


def workbook(**sheets):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, startrow=1, startcol=1)
    return stream.getvalue()


@pytest.fixture
def check(write, capsys):
    """Write some files and run the command. Gives its status, its output and its errors."""

    def check(kind, files, options=""):
        paths = [str(write(name, content)) for name, content in files.items()]
        status = main(["check", kind, *paths, *options.split()])
        printed = capsys.readouterr()
        return status, printed.out, printed.err

    return check


@pytest.fixture
def read(check):
    """Give the table that the command writes with --csv."""

    def read(kind, files, options=""):
        status, out, error = check(kind, files, f"{options} --csv")
        assert status == 0, error
        return pd.read_csv(io.StringIO(out), keep_default_na=False)

    return read


@pytest.fixture
def refusal(check):
    """Give the one line with which the command refuses some files. It must name the last."""

    def refusal(kind, files, options=""):
        status, out, error = check(kind, files, options)
        assert (status, out, error.count("\n")) == (1, "", 1)
        assert list(files)[-1] in error
        return error

    return refusal


def test_it_gives_counts_omissions_and_the_first_rows(check):
    _, out, _ = check("gaze", {"a.csv": csv(gaze(), gaze("bob", total=400), gaze("cy", total=0))})
    for line in ("readers: 2", "sentences: 1", "mean total time: 300 ms", "any fixation: 1"):
        assert f"{line}\n" in out
    assert out.splitlines()[-1].split() == ["ann", "1", "5", "twice.", "200"]


@pytest.mark.parametrize(
    ("kind", "layout", "text", "plain"),
    [
        ("compression", "conll", "-LRB- del\na keep\n", "tokens,keep\n'-LRB- a,0 1\n"),
        ("supertags", "staggered", "a|DT|N/N b|NN|N\n", "tokens,supertags\na b,N/N N\n"),
        ("paraphrase", "table", "target;source\n=B1;A, b\n", 'source,target\n"A, b",\'=B1\n'),
    ],
)
def test_it_converts_to_the_plain_table_which_reads_the_same(check, kind, layout, text, plain):
    assert check(kind, {"a.txt": text}, f"--format {layout} --csv") == (0, plain, "")
    as_written = check(kind, {"a.csv": plain}, "--format table")
    without_apostrophes = check(kind, {"a.csv": plain.replace("'", "")}, "--format table")
    assert as_written == without_apostrophes


def test_fixations_are_a_gaze_corpus(read):
    fixations = "reader,text,position,duration\nann,1,1,100\nann,1,3,80\nann,1,1,50\n"
    words = csv(gaze(words=WORDS[:3])[["text", "position", "word"]])
    table = read("gaze", {"f.csv": fixations, "w.csv": words}, "--format fixations")
    assert table[["first_pass", "total"]].values.tolist() == [[100, 150], [0, 0], [80, 80]]


def test_a_corpus_in_another_language_gets_a_warning(check):
    pairs = "source,target\nWie lernt man schnell eine Sprache?,Wie geht das?\n"
    assert "not English" in check("paraphrase", {"a.csv": pairs})[2]


# Labelled examples for the audit
def test_a_task_is_shown_with_its_labels_and_one_example(check):
    files = {"a.conll": "Ann\tB-PER\nleft\tO\n\tO\n\nIt\tO\nrained\t-100\n"}
    assert check("task", files)[1].splitlines() == [
        "2 sentences with 4 tokens, and a label for each token",
        "2 labels: O (2), B-PER (1)",
        "not scored: 1",
        "example: Ann/B-PER left/O",
        "left out, blank tokens: 1",
    ]


@pytest.mark.parametrize(
    ("name", "content", "plain"),
    [
        ("a.conll", "Ann X\nleft O\n", "tokens,labels\nAnn left,X O\n"),
        ("a.conll", "New York\tX\n", "tokens,labels\n['New York'],X\n"),
        ("a.conll", "[ O\n1 X\n] O\n", "tokens,labels\n\"['[', '1', ']']\",O X O\n"),
        ("a.jsonl", '{"text": "=So, good", "label": 1.0}\n', 'text,label\n"\'=So, good",1\n'),
    ],
)
def test_a_task_converts_to_a_plain_table_which_reads_the_same(check, name, content, plain):
    assert check("task", {name: content}, "--csv")[:2] == (0, plain)
    assert check("task", {"b.csv": plain})[1] == check("task", {name: content})[1]


def test_a_tasks_refusal_names_the_commands_flags(refusal):
    files = {"a.tsv": "sentence\tclass\nIt was good, yes\tpos\n"}
    assert "--column text=" in refusal("task", files)
    files = {"a.csv": "text,label\ngood,pos\n", "b.csv": "text,label\nfine,Pos\n"}
    assert "'pos' and 'Pos'" in refusal("task", files)


# Workbooks
def test_every_sheet_with_the_header_is_read(check, read):
    notes = pd.DataFrame({"made by": ["Ann"]})
    book = workbook(notes=notes, a=gaze(), b=gaze("bob", total=400).iloc[:, ::-1])
    assert read("gaze", {"a.xlsx": book})["total"].tolist() == [200] * 5 + [400] * 5
    assert "sheet notes: it is not read" in check("gaze", {"a.xlsx": book})[2]


def test_a_fault_names_its_sheet(refusal):
    book = workbook(a=gaze(), b=gaze("bob", total=-1))
    assert "sheet b, line 3: total is '-1'" in refusal("gaze", {"a.xlsx": book})
    book = workbook(a=gaze(), b=gaze("bob").rename(columns={"total": "TRT"}))
    assert "sheet b, line 2: no column total" in refusal("gaze", {"a.xlsx": book})


# Quotation marks
def test_marks_are_text_in_a_tab_separated_file_of_words_or_tokens(read):
    assert read("gaze", {"a.tsv": tabs(gaze())})["word"].tolist() == WORDS
    table = read("compression", {"a.tsv": 'tokens\tkeep\n" Go home "\t0 1 1 0\n'})
    assert table["tokens"].tolist() == ['" Go home "']


def test_a_quoted_header_shows_that_cells_are_quoted(read):
    assert read("gaze", {"a.tsv": csv(gaze(), sep="\t", quoting=1)})["word"].tolist() == WORDS


@pytest.mark.parametrize(
    ("quotes", "text"),
    [
        ("doubled", csv(gaze(), sep="\t")),
        ("escaped", csv(gaze(), sep="\t", quoting=2, doublequote=False, escapechar="\\")),
        ("outer", tabs(gaze(), '"{} "'.format)),
    ],
)
def test_other_quoting_is_refused_until_it_is_named(read, refusal, quotes, text):
    assert "option quotes" in refusal("gaze", {"a.tsv": text})
    assert read("gaze", {"a.tsv": text}, f"--quotes {quotes}")["word"].tolist() == WORDS


def test_pairs_are_quoted_as_a_spreadsheet_does(read):
    pairs = pd.DataFrame({"source": ['Is "it"\nso?', "Why?"], "target": "How?"})
    table = read("paraphrase", {"a.tsv": csv(pairs, sep="\t")})
    assert table["source"].tolist() == ['Is "it" so?', "Why?"]


@pytest.mark.parametrize(
    "sources", [['"Go": who said it?'], ['"Go, who said it?', 'Is it 27"'], ['"Go home"']]
)
def test_unquoted_pairs_need_the_option(read, refusal, sources):
    files = {"a.tsv": tabs(pd.DataFrame({"source": sources, "target": "How?"}))}
    assert "option quotes" in refusal("paraphrase", files)
    assert read("paraphrase", files, "--quotes text")["source"].tolist() == sources


# Gaze that cannot be right
ONLY_FIXATED_WORDS = [gaze(f"r{skipped}").drop(skipped) for skipped in (1, 2, 3)]


@pytest.mark.parametrize(
    ("frames", "options", "cause"),
    [
        (
            [gaze(total=[0, 1, 200, 200, 200]).drop(1)],
            "",
            "text 1 lacks the word before position 3",
        ),
        ([pd.concat(ONLY_FIXATED_WORDS)], "", "reader r1, text 1 lacks the word before position 3"),
        ([gaze(), gaze("bob", total=0.25)], "", "these are not ms"),
        ([gaze(total=250_000)], "", "these are not ms"),
        ([gaze().assign(first_pass=0.2)], "", "first_pass is '0.2', and its median"),
        ([gaze(total=["200", "200", "2.000", "90", "90"])], "", "line 4: total is '2.000', whose"),
        ([gaze(), gaze(text="2", words=["."] * 3)], "", "text 2 has no words"),
        ([gaze(words=["1", "2"])], "", "text 1 has no words"),
        ([gaze(), gaze("ANN")], "", "reader is 'ANN', but an earlier row"),
        ([gaze(), gaze("bob", "01")], "", "text is '01', but an earlier row"),
        ([gaze()], "--column first_pass=GD", "no column GD"),
        ([gaze()], "--column trt=total", "trt is not one of our columns"),
    ],
)
def test_gaze_that_cannot_be_right(refusal, frames, options, cause):
    files = {f"{number}.csv": csv(frame) for number, frame in enumerate(frames)}
    assert cause in refusal("gaze", files, options)


def test_true_decimals_and_a_lost_row_pass(read):
    with_decimals = gaze(total=[212.345, 9.125, 90, 90, 90])
    table = read("gaze", {"a.csv": csv(with_decimals, ONLY_FIXATED_WORDS[0])})
    assert len(table) == 9 and table["total"][1] == 9.125


# Official layouts
def onestop(reader, level="Adv", words=WORDS, repeated=False):
    ids = {"article_batch": 1, "article_id": 2, "paragraph_id": 3, "difficulty_level": level}
    frame = gaze(reader, words=words).drop(columns="text").assign(**ids)
    names = EYELINK | {"reader": "participant_id"}
    return frame.assign(repeated_reading_trial=repeated).rename(columns=names)


def test_onestop_keeps_first_trials_of_the_usual_words(check, read):
    other_words = onestop("a", words=["He", "sa-", "id", "so."])
    others = [onestop("b"), onestop("b", repeated=True), onestop("c"), onestop("a", "Ele")]
    files = {"a.csv": csv(other_words, *others)}
    trials = read("gaze", files, "--format onestop")[["reader", "text"]].drop_duplicates()
    assert trials.values.tolist() == [["b", "1_2_3_Adv"], ["c", "1_2_3_Adv"], ["a", "1_2_3_Ele"]]
    out = check("gaze", files, "--format onestop")[1]
    assert "repeated trials: 1\n" in out and "than most readers saw: 1\n" in out


def google(word):
    """Return a record of the Google corpus, in which "WORD fell" is shortened to "WORD"."""
    nodes = [{"word": [{"id": 0, "form": word}, {"id": 1, "form": "fell"}]}]
    short = {"text": word, "edge": [{"child_id": 0}]}
    return {"source_tree": {"node": nodes}, "compression_untransformed": short}


@pytest.mark.parametrize(("indent", "between"), [(None, "\n"), (1, "\n"), (1, "\n\n")])
def test_googles_records_in_any_spacing(read, refusal, monkeypatch, indent, between):
    monkeypatch.setattr("gazenlp.lines.PIECE_SIZE", 50)
    text = between.join(json.dumps(google(word), indent=indent) for word in ("Rain", "Snow"))
    table = read("compression", {"a.json": text}, "--format google")
    assert table.values.tolist() == [["Rain fell", "1 0"], ["Snow fell", "1 0"]]
    line = text.count("\n") + 2
    for tail, cause in [("{}", "not a record"), ("{,}", "not JSON"), ("{", "cut off")]:
        error = refusal("compression", {"a.json": f"{text}\n{tail}\n"}, "--format google")
        assert f"line {line}: it is {cause}" in error


# Word vectors
def zipped(**members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return stream.getvalue()


@pytest.mark.parametrize("top", ["", "3 2\n"])
@pytest.mark.parametrize("blank", [" ", "\u00a0"])
def test_a_vector_for_white_space_shifts_no_other(read, top, blank):
    table = read("vectors", {"a.vec": f"{top}{blank} 0.1 0.2 \nthe 3 4 \n7 5 6 \n"})
    assert table.values.tolist() == [["the", 3, 4], ["7", 5, 6]]


BINARY = b"1 2\nthe " + np.float32([0.1, 0]).tobytes()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.vec", "5 2\nthe 1 2\n", "promises 5 rows, and 1 are there"),
        ("a.vec", "the 1 2\nof 1", "line 2: it does not hold a vector of 2"),
        ("a.vec", "the 1 2\nof 1 2 3\n", "line 2: it has more than the 2 numbers"),
        ("a.zip", zipped(a="the 1 2\n", b="the 1 2 3\n"), "3 numbers, and those of a 2"),
        ("a.w2v.gz", gzip.compress(BINARY), "binary word2vec"),
        ("a.bin", b"\xba\x16\x4f\x2f\0", "binary word2vec or fastText"),
        ("a.vec", "the 1 2\ncafé 1 2\n".encode("cp1252"), "line 2: it is not utf-8"),
    ],
    ids=range(7),
)
def test_bad_vectors(refusal, name, content, cause):
    assert cause in refusal("vectors", {name: content})


def test_vectors_that_match_no_word_stop_the_pipeline(check, write, tmp_path):
    assert "warning" in check("vectors", {"v.txt": "rain_NOUN 1 2\n. 3 4\n"})[2]
    write("a.csv", "tokens,keep\nRain fell .,1 1 1\n")
    origin = VectorOrigin(files=["v.txt"], format="glove", dimensions=2, length=1)
    library, corpus = Library(tmp_path), Corpus(files=["a.csv"])
    vectors = {"wide": WordVectors(origin, library)}
    with pytest.raises(InputError, match=r"no word of it has a vector in v\.txt"):
        prepare_corpus("compression", "a", corpus, library, vectors, tmp_path / "out")
