"""Each layout on a made-up file, and on the real one where GAZENLP_CORPORA has it."""

import gzip
import io
import json
import tarfile
import zipfile
from collections import Counter
from itertools import compress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazenlp import InputError
from gazenlp.corpora.compression import align
from gazenlp.corpora.gaze import timed_tokens, word_sums
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import Origin, VectorOrigin
from gazenlp.corpora.sources import Found
from gazenlp.corpora.splits import READERS
from gazenlp.corpora.vectors import WordVectors
from lib.data.news import read_articles


def rows(kind, layout, *files, left_out=None, **options):
    found = Found(list(files), layout, "utf-8")
    return list(
        READERS[kind](found, Origin(**options), Counter() if left_out is None else left_out)
    )


def gaze(layout, *files, encoding="utf-8", **options):
    return corpus_gaze(Found(list(files), layout, encoding), Origin(**options), Counter())


def times(table):
    return table[["word", "first_pass", "total"]].values.tolist()


def tar(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return stream.getvalue()


# Gaze. In each file of fixations the eye goes: One 100, One 50, three 80, One 30.
READ = [["One", 150, 180], ["two", 0, 0], ["three.", 80, 80]]


def test_an_eyelink_report_with_named_columns(write):
    report = (
        "RECORDING_SESSION_LABEL\titem\tIA_ID\tIA_LABEL\tIA_FIRST_RUN_DWELL_TIME\tIA_DWELL_TIME\n"
    )
    report += "s\t7\t1\tOne \t150\t180\ns\t7\t2\ttwo \t.\t0\ns\t7\t3\tthree.\t80\t80\n"
    path = write("report.txt", report.encode("utf-16"))
    assert times(gaze("eyelink", path, encoding="utf-16", columns={"text": "item"})) == READ


def test_geco(tmp_path):
    columns = "PP_NR WORD_ID_WITHIN_TRIAL WORD_ID WORD WORD_GAZE_DURATION WORD_TOTAL_READING_TIME"
    cells = [["pp1", 1, "1-5-1", True, 150, 180], ["pp1", 2, "1-5-2", 17, ".", "."]]
    path = tmp_path / "geco.xlsx"
    pd.DataFrame(cells, columns=columns.split()).to_excel(path, sheet_name="DATA", index=False)
    table = gaze("geco", path)
    assert times(table) == [["true", 150, 180], ["17", 0, 0]] and set(table["text"]) == {"1-5"}


def test_ucl_in_its_archive(write):
    words = "subj_nr\tsent_nr\tword_pos\tword\n1\t1\t1\tOne\n1\t1\t2\ttwo\n1\t1\t3\tthree.\n"
    looks = [(1, 100), (1, 50), (3, 80), ("NaN", 999), (1, 30)]
    fixations = "subj_nr\tsent_nr\tword_pos\tfix_duration\n"
    fixations += "".join(f"1\t1\t{word}\t{ms}\n" for word, ms in looks)
    archive = zipped({"d/eyetracking.RT.txt": words, "d/eyetracking.fix.txt": fixations})
    left_out = Counter()
    (row,) = rows("gaze", "ucl", write("ucl.zip", archive), left_out=left_out)
    assert row["total"] == {"1": [180, 0, 80]} and row["first_pass"] == {"1": [150, 0, 80]}
    assert +left_out == {"fixations on no word": 1}


def test_dundee(write):
    words = "".join(f"{w}  1 1 1 1 1 0 3 3 0 0 0  {n} 9\n" for n, (w, _, _) in enumerate(READ, 1))
    looks = [(1, 100), (1, 50), (3, 80), (-99, 999), (1, 30)]
    fixations = "WORD TEXT LINE OLEN WLEN XPOS WNUM FDUR OBLP WDLP LAUN TXFR\n"
    fixations += "".join(f'"x 1 1 3 3 5 {word}  {ms} 1 1 0 9\n' for word, ms in looks)
    files = write("tx01wrdp.dat", words), write("sa01ma1p.dat", fixations)
    assert times(gaze("dundee", *files)) == READ


def test_mqa(write):
    header = "Recording name\tPresented Stimulus name\tword_index\tword\tGaze event duration\n"
    looks = [(0, "One", 100), (0, "One", 100), (0, "One", 50), (2, "three.", 80), (-1, "", 9)]
    first = "".join(f"a\tplot\t{n}\t{word}\t{ms}\n" for n, word, ms in [*looks, (0, "One", 30)])
    files = write("a.tsv", header + first), write("b.tsv", header + "b\tplot\t1\ttwo\t70\n")
    assert times(gaze("mqa", *files).query("reader == 'a'").sort_values("position")) == READ


def test_provos_own_layout_agrees_with_the_gaze_table(real):
    key = ["reader", "position"]
    own = gaze("provo", real("gaze/samples/provo_passage1.csv.gz")).sort_values(key)
    table = pd.read_csv(real("gaze/provo.csv.gz"), keep_default_na=False).query("text == 1")
    assert len(own) == 4788 and sorted(times(own)) == sorted(times(table))


def test_provos_four_lost_marks_are_repaired(write):
    table = "RECORDING_SESSION_LABEL,Text_ID,IA_ID,IA_LABEL,IA_DWELL_TIME\n"
    table += "s,27,44,doesn?t ,200\ns,36,23,why? ,0\ns,36,24,? ,90\ns,54,27,bonds? ,90\n"
    words = gaze("provo", write("a.csv", table))["word"]
    assert words.tolist() == ["doesn’t", "why?", "—", "bonds’"]


def test_onestop(real):
    table = gaze("onestop", real("gaze/samples/onestop_ia.csv.gz"))
    assert len(table) == 2614 and round(table["total"][table["total"] > 0].mean()) == 360


def test_sentences_of_unknown_time_are_counted(write):
    table = (
        "reader,text,position,word,total\na,1,1,Go.,\na,1,2,Stop.,9\nb,1,1,Go.,\nb,1,2,Stop.,0\n"
    )
    left_out = Counter()
    (row,) = rows("gaze", "table", write("a.csv", table), left_out=left_out)
    assert (row["ms"], row["total"], left_out.total()) == ([9], {"a": [9]}, 2)


def test_a_reading_without_any_fixation_is_missing_and_not_skipped(write):
    table = "reader,text,position,word,total\na,1,1,Go,0\na,1,2,on.,200\nb,1,1,Go,0\nb,1,2,on.,0\n"
    left_out = Counter()
    (row,) = rows("gaze", "table", write("a.csv", table), left_out=left_out)
    assert row["ms"] == [0, 200] and +left_out == {"readings without any fixation": 1}


@given(st.lists(st.tuples(st.text("ab'.,nt", min_size=1), st.integers(0, 999))))
def test_a_words_time_survives_the_way_to_tokens_and_back(pairs):
    words, ms = zip(("word", 5), *pairs, strict=True)
    back = word_sums(words, timed_tokens(words, ms)["token_ms"])
    assert (np.abs(back - ms) <= np.array([len(word) for word in words]) / 2).all()


# Compression
ROW = {"tokens": ["The", "old", "dog", "slept", "."], "keep": [1, 0, 1, 1, 1]}
SOURCE, SHORT = "The old dog slept .", "the dog slept ."


def google_record():
    nodes = [{"word": [{"id": -1, "form": "ROOT"}]}]
    words = [{"id": 13 + n, "form": form} for n, form in enumerate(ROW["tokens"])]
    nodes += [{"word": words[2:]}, {"word": words[:2]}]
    edges = [{"child_id": n} for n in (13, 15, 16)]
    short = {"text": "The dog slept.", "edge": edges}
    return json.dumps(
        {"source_tree": {"node": nodes}, "compression_untransformed": short}, indent=1
    )


@pytest.mark.parametrize(
    ("layout", "files"),
    [
        ("table", {"a.tsv": f"tokens\tkeep\n{SOURCE}\t1 0 1 1 1\n"}),
        ("conll", {"a": "The keep\nold DEL\ndog 0\nslept keep\n. keep\n\n"}),
        ("parallel", {"a": f"{SOURCE}\n\n", "b": SHORT}),
        ("google", {"a.json.gz": gzip.compress(google_record().encode())}),
    ],
)
def test_compression_layouts(write, layout, files):
    assert rows("compression", layout, *(write(*file) for file in files.items())) == [ROW]


def test_broadcast_gives_each_annotator_the_same_rows_in_both_layouts(write):
    shorts = {1: SHORT, 2: "dog slept", 3: SOURCE}
    element = f"<original id=d.0>{SOURCE}</original>\n<compressed id=d.0>{{}}</compressed>\n"
    archive = write("a.tgz", tar({f"annotator{n}/d": element.format(s) for n, s in shorts.items()}))
    record = {"id": "d.0", "text": SOURCE, "summaries": [shorts[2], shorts[3], shorts[1]]}
    lines = write("a.jsonl", json.dumps(record))
    for annotator, short in shorts.items():
        (row,) = rows("compression", "broadcast", archive, annotator=annotator)
        assert [row] == rows("compression", "broadcast_jsonl", lines, annotator=annotator)
        assert sum(row["keep"]) == len(short.split())


def test_googles_own_record_agrees_with_the_table(real):
    (row,) = rows("compression", "google", real("compression/google/official-record.json.gz"))
    assert row == rows("compression", "table", real("compression/google/eval.tokens.tsv.gz"))[0]


def test_alignment_prefers_unbroken_stretches():
    assert align("the cat saw the dog".split(), "the dog".split()) == [0, 0, 0, 1, 1]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), min_size=1))
def test_alignment_finds_any_subsequence(pairs):
    source, keep = zip(*pairs, strict=True)
    short = list(compress(source, keep))
    assert list(compress(source, align(source, short))) == short


# Paraphrases, supertags and news
def test_quora_keeps_the_duplicates_in_range_and_counts_the_rest(write):
    table = "id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n0\t1\t2\tA?\tB?\t1\n"
    table += '1\t1\t2\tA?\t\t0\n2\t1\t2\t"Is ""it""\nso?"\tIsn’t it?\t1\n'
    left_out = Counter()
    (row,) = rows("paraphrase", "quora", write("q.tsv", table), left_out=left_out, ids=[1, None])
    assert row["source_text"] == 'Is "it" so?' and row["target"] == ["Is", "n't", "it", "?"]
    assert list(left_out.values()) == [1, 1]


def test_quoras_listed_ids_give_the_same_pairs_from_any_copy(write):
    def read(ids):
        table = "id\tquestion1\tquestion2\tis_duplicate\n"
        table += "".join(f"{n}\tIs it {n}?\tIs it?\t1\n" for n in ids)
        found = rows("paraphrase", "quora", write("q.tsv", table), ids=[0, end], listed_ids=True)
        return [int(row["tokens"][2]) for row in found]

    end = 216_800
    listed = read(range(216_600, 216_900))
    assert listed[0] == 216_675 and len(listed) < end - 216_675 and read(listed[::-1]) == listed
    with pytest.raises(InputError, match="listed ids; set `listed_ids: false`"):
        read(listed[1:])


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        ("conll", "Dogs NNS N\nbark VBP S\\NP\n"),
        ("staggered", "Dogs|NNS|N bark|VBP|S\\NP\n"),
        ("pmb", "# newdoc\nDogs\tDogs\tdog\tCON\tN\nbark\tbark\tbark\tENS\tS\\NP\n"),
        ("auto", "ID=1\n(<T S 1 2> (<L N NNS NNS Dogs N>) (<L S\\NP VBP VBP bark S\\NP_1>) )\n"),
    ],
)
def test_supertag_layouts(write, layout, text):
    expected = {"tokens": ["Dogs", "bark"], "supertags": ["N", "S\\NP"]}
    assert rows("supertags", layout, write("a", text)) == [expected]


@pytest.mark.parametrize(
    ("layout", "name", "sentences", "tokens"),
    [
        ("auto", "geometry/geo-train.auto.gz", 63, 948),
        ("staggered", "rimell-clark/GENIA1000.staggedgold.gz", 1000, 26805),
    ],
)
def test_real_supertags(real, layout, name, sentences, tokens):
    found = rows("supertags", layout, real(f"supertags/{name}"))
    assert (len(found), sum(len(row["tokens"]) for row in found)) == (sentences, tokens)


def test_stories_lose_their_dateline_and_highlights(write):
    story = "PARIS (CNN) -- It rained.\n\nIt stopped.\n\n@highlight\n\nRain"
    found = Found([write("a.tgz", tar({"cnn/stories/1.story": story}))], "stories", "utf-8")
    assert [[p.strip() for p in a] for a in read_articles(found)] == [["It rained.", "It stopped."]]


def test_real_stories(real):
    found = Found([real("news/cnn_dailymail/stories_sample.tar.gz")], "stories", "utf-8")
    articles = list(read_articles(found))
    assert len(articles) > 10 and not any("@highlight" in article for article in articles)


@pytest.mark.parametrize(
    ("kind", "layout", "files", "message"),
    [
        ("compression", "table", ["tokens,keep\na b,1 0\na b,1"], "0, line 3: 2 tokens have 1"),
        ("compression", "table", ["tokens,keep\na b,1 2"], "0, line 2: keep is '1 2'"),
        ("compression", "parallel", ["a b\na b", "a\nb a"], "1, line 2: .* no subsequence"),
        ("compression", "parallel", ["a b\na b", "a"], "1, line 2: it has no sentence"),
        ("compression", "conll", ["a keep\nb maybe"], "0, line 2: it needs a token and one"),
        ("compression", "conll", ["a keep", "\n"], "1: it is empty"),
        ("compression", "google", ["{}"], "0, line 1: it is not a record"),
        ("compression", "broadcast", ["no archive"], "0: it is damaged"),
        ("paraphrase", "table", ["source,target\nWhy?,"], "0, line 2: target is ''"),
        ("paraphrase", "table", ["source,target\nWhy?,\u200b"], "0, line 2: .*empty"),
        ("supertags", "staggered", ["a|DT|N\nb|N"], r"0, line 2: 'b\|N' is not"),
        ("supertags", "auto", ["ID=1\n(<L N>)"], "0, line 2: it is not a derivation"),
    ],
)
def test_bad_rows(write, kind, layout, files, message):
    with pytest.raises(InputError, match=f"file{message}"):
        rows(kind, layout, *(write(f"file{n}", text) for n, text in enumerate(files)))


# Word vectors
GLOVE = "cat 3 4\n. . . 0 1\n0 -1 0\n"


def word_vectors(write, layout, files, dimensions=2):
    paths = [write(*file) for file in files.items()]
    origin = VectorOrigin(
        files=list(map(str, paths)), format=layout, dimensions=dimensions, length=5
    )
    return WordVectors(origin, Library(paths[0].parent, paths[0].parent))


SENNA = {"senna/hash/words.lst": "cat\n. . .\n0\n"}
SENNA["senna/embeddings/embeddings.txt"] = "3 4\n0 1\n-1 0\n"


@pytest.mark.parametrize(
    ("layout", "files"),
    [
        ("glove", {"v.txt": GLOVE}),
        ("glove", {"v.txt": "3 2\n" + GLOVE}),
        ("glove", {"v.zip": zipped({"v.txt": GLOVE})}),
        ("senna", SENNA),
        ("senna", {"senna.tgz": tar(SENNA)}),
    ],
)
def test_vector_files(write, layout, files):
    tokens = ["Cat", ". . .", "1984", "dog"]
    vectors = word_vectors(write, layout, files)(tokens)
    assert vectors[tokens].tolist() == [[3, 4], [0, 5], [-5, 0], [0, 0]]


def test_bad_vectors(write):
    with pytest.raises(InputError, match=r"v\.txt, line 4: it does not hold a vector of 2"):
        word_vectors(write, "glove", {"v.txt": GLOVE + "dog 1 x\n"})
    with pytest.raises(InputError, match="have 2 dimensions"):
        word_vectors(write, "glove", {"v.txt": GLOVE}, dimensions=3)
