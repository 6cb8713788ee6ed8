"""Each layout of CCG supertags, on a made-up file and on the real one where that is present."""

import pytest

from gazenlp import InputError


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        ("conll", "Dogs NNS N\nbark VBP S\\NP\n"),
        ("conll", "# text = Dogs bark\nDogs\tN\nbark\tS\\NP\n"),
        ("staggered", "Dogs|NNS|N bark|VBP|S\\NP\n"),
        ("pmb", "# newdoc\nDogs\tDogs\tdog\tCON\tN\nbark\tbark\tbark\tENS\tS\\NP\n"),
        ("auto", "ID=1\n(<T S 1 2> (<L N NNS NNS Dogs N>) (<L S\\NP VBP VBP bark S\\NP_1>) )\n"),
    ],
)
def test_each_layout_gives_the_same_row(read_rows, write, layout, text):
    expected = {"tokens": ["Dogs", "bark"], "supertags": ["N", "S\\NP"]}
    assert read_rows("supertags", layout, write("a", text)) == [expected]


@pytest.mark.parametrize(
    ("layout", "name", "sentences", "tokens"),
    [
        ("auto", "geometry/geo-train.auto.gz", 63, 948),
        ("staggered", "rimell-clark/GENIA1000.staggedgold.gz", 1000, 26805),
    ],
)
def test_real_supertags(read_rows, real, layout, name, sentences, tokens):
    rows = read_rows("supertags", layout, real(f"supertags/{name}"))
    assert len(rows) == sentences
    assert sum(len(row["tokens"]) for row in rows) == tokens


@pytest.mark.parametrize(
    ("layout", "text", "cause"),
    [
        ("staggered", "a|DT|N\nb|N", r"'b\|N' is not"),
        ("auto", "ID=1\n(<L N>)", "it is not a derivation"),
    ],
)
def test_a_bad_line_is_refused(read_rows, write, layout, text, cause):
    with pytest.raises(InputError, match=f"tags, line 2: {cause}"):
        read_rows("supertags", layout, write("tags", text))
