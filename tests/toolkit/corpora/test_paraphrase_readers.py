"""The readers of paraphrase pairs."""

from collections import Counter

import pytest

from gazenlp import InputError


def test_quora_keeps_the_duplicates_in_range_and_counts_the_rest(read_rows, write):
    table = (
        "id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n"
        "0\t1\t2\tA?\tB?\t1\n"
        "1\t1\t2\tA?\t\t0\n"
        '2\t1\t2\t"Is ""it""\nso?"\tIsn’t it?\t1\n'
    )
    left_out = Counter()
    file = write("q.tsv", table)
    (row,) = read_rows("paraphrase", "quora", file, left_out=left_out, ids=[1, None])
    assert row["source_text"] == 'Is "it" so?'
    assert row["target"] == ["Is", "n't", "it", "?"]
    assert left_out == {"pairs that are not duplicates": 1, "pairs outside the range of ids": 1}


def test_quoras_listed_ids_give_the_same_pairs_from_any_copy(read_rows, write):
    first_listed_id = 216_675
    end = 216_800

    def ids_read_from(ids_in_file):
        table = "id\tquestion1\tquestion2\tis_duplicate\n"
        table += "".join(f"{row_id}\tIs it {row_id}?\tIs it?\t1\n" for row_id in ids_in_file)
        file = write("q.tsv", table)
        rows = read_rows("paraphrase", "quora", file, ids=[0, end], listed_ids=True)
        return [int(row["tokens"][2]) for row in rows]

    listed = ids_read_from(range(216_600, 216_900))
    assert listed[0] == first_listed_id
    assert len(listed) < end - first_listed_id
    assert ids_read_from(reversed(listed)) == listed
    with pytest.raises(InputError, match="listed ids; set `listed_ids: false`"):
        ids_read_from(listed[1:])


@pytest.mark.parametrize(("target", "cause"), [("", "target is ''"), ("\u200b", ".*empty")])
def test_an_empty_side_is_refused(read_rows, write, target, cause):
    with pytest.raises(InputError, match=f"pairs, line 2: {cause}"):
        read_rows("paraphrase", "table", write("pairs", f"source,target\nWhy?,{target}"))


def test_a_range_of_ids_that_ends_at_zero_is_empty(read_rows, write):
    file = write("q.tsv", "id\tquestion1\tquestion2\tis_duplicate\n0\tA?\tB?\t1\n")
    assert not read_rows("paraphrase", "quora", file, ids=[0, 0])
