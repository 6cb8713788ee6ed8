"""The commands and calls that people use on their own text, with the shipped weights."""

import io
import subprocess
import sys
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import torch
from helpers import ROOT
from sklearn.ensemble import HistGradientBoostingRegressor

import gazenlp
from gazenlp.cli import main
from gazenlp.predict.trees import Trees, tree_arrays
from gazenlp.tables.output import escape_formula
from gazenlp.weights.checkpoint import load_checkpoint, save_checkpoint, shipped
from lib.report import plots

TEXT = "After a long debate, the council approved a controversial bridge on Tuesday. None came."
COMMANDS = ["simulate", "saliency", "compress", "paraphrase"]


class Outcome(NamedTuple):
    status: int
    out: str
    error: str


@pytest.fixture
def run(capsys):
    """Run a gazenlp command in this process, and return its `Outcome`."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return Outcome(status, printed.out, printed.err)

    return run


def printed_table(outcome):
    return pd.read_csv(io.StringIO(outcome.out), keep_default_na=False, na_values="")


def test_simulate_writes_what_the_call_returns(run, write):
    values = write("p.yaml", "alpha1: 1.04e2\nlambda: 0.1\n")
    options = "--readers", 20, "--seed", 3, "--parameters", values, "--reference"
    outcome = run("simulate", write("a.txt", TEXT), *options)
    first_columns = "sentence,position,word,ffd,sfd,gd,tt,p_skip,p_one,p_multi,p_fix,n_fix,"
    assert outcome.out.startswith(first_columns)
    parameters = gazenlp.Parameters(alpha1=104, lambda_=0.1)
    expected = gazenlp.simulate(TEXT, 20, 3, parameters=parameters, reference=True)
    pd.testing.assert_frame_equal(printed_table(outcome), expected, check_dtype=False)


def test_saliency_has_a_row_for_each_word(run, write):
    table = printed_table(run("saliency", write("a.txt", TEXT)))
    assert list(table) == ["sentence", "position", "word", "saliency", "ms"]
    assert table["word"].tolist() == TEXT.split()
    np.testing.assert_allclose(table.groupby("sentence")["saliency"].sum(), 1, atol=1e-6)
    ms = table.set_index("word")["ms"]
    assert 30 < ms["the"] < ms["council"] < ms["controversial"] < 600
    pd.testing.assert_frame_equal(table, pd.DataFrame(gazenlp.saliency(TEXT)))


def test_a_sentences_times_do_not_depend_on_the_rest_of_the_text():
    alone = gazenlp.saliency("None came.")
    last = gazenlp.saliency(f"{TEXT} " * 1500).tail(2)
    assert last["sentence"].tolist() == [2999] * 2
    np.testing.assert_allclose(last["ms"], alone["ms"], atol=0.11)


def test_exported_trees_predict_as_scikit_learn_does():
    features = np.random.default_rng(0).normal(size=(500, 4)).astype(np.float32)
    features[:, 1:3] = features[:, 1:3] > 0  # columns of few values share a table
    target = features[:, 0] ** 2 + features[:, 1] * features[:, 3] - features[:, 2] + 9
    fitted = HistGradientBoostingRegressor(max_iter=20, min_samples_leaf=3).fit(features, target)
    exported = Trees(**tree_arrays(fitted))
    np.testing.assert_allclose(exported(features), fitted.predict(features), rtol=1e-5)


def test_text_stays_text_in_html(run, write, tmp_path):
    text = "A <script>alert(1)</script> costs $5 & $6."
    run("saliency", write("a.txt", text), "--html", tmp_path / "a.html")
    for page in ((tmp_path / "a.html").read_text(), gazenlp.saliency(text)._repr_html_()):
        assert "<script" not in page
        assert "&lt;script&gt;" in page
        assert page.count("<span") == 6


def test_text_stays_text_in_a_plot():
    with plt.rc_context():
        plots.use_style()
        figure = plots.shaded_words([r"$\nonsense{$", "b"], {"u": [1, 2]})
        figure.savefig(io.BytesIO())  # would raise if it were read as a formula
    assert r"$\nonsense{$" in [text.get_text() for text in figure.axes[0].texts]


def test_only_a_formula_is_escaped_for_a_spreadsheet(run, write):
    for word in "-5 +4.5% -- = e-mail a=b -3,".split():
        assert escape_formula(word) == word
    formulas = "=1+1 @SUM(A1) +cmd|x -2+3"
    for command in ("simulate", "saliency"):
        table = printed_table(run(command, write("a.txt", formulas)))
        assert table["word"].tolist() == [f"'{word}" for word in formulas.split()]


def test_compress_writes_a_line_for_each_sentence(run, write):
    first, _ = run("compress", write("a.txt", TEXT)).out.splitlines()
    assert "council approved" in first
    assert "debate" not in first
    assert first.endswith(".")
    assert gazenlp.compress(TEXT)[0] == first


def test_paraphrase_writes_a_line_for_each_question(run, write):
    questions = "How can I learn Faroese quickly?\nWhat is the best way to lose weight?"
    lines = run("paraphrase", write("a.txt", questions), "--lines").out.splitlines()
    assert lines == gazenlp.paraphrase(questions)
    assert "Faroese" in lines[0]
    assert "weight" in lines[1]
    for line in lines:
        assert line[0].isupper()
        assert line.endswith("?")
        assert " ?" not in line


def test_another_checkpoint_is_loaded_and_again_when_its_file_changes(tmp_path):
    weights, settings = load_checkpoint(shipped("compressor"), "compressor")
    path = tmp_path / "mine"
    weights["dense.2.bias"] = torch.tensor([-99.0, 99.0])  # keep every word
    save_checkpoint(path, "compressor", weights, settings)
    assert " ".join(gazenlp.compress(TEXT, model=path)) == TEXT

    weights["dense.2.bias"] *= -1  # delete every word
    save_checkpoint(path, "compressor", weights, settings)
    assert " ".join(gazenlp.compress(TEXT, model=path)) != TEXT


def test_a_wrong_checkpoint_is_refused(run, write, tmp_path):
    weights, settings = load_checkpoint(shipped("compressor"), "compressor")
    del weights["dense.2.bias"]
    save_checkpoint(tmp_path / "broken", "compressor", weights, settings)
    torch.save(weights, tmp_path / "pickle")
    for path, cause in [
        (tmp_path / "broken", "do not fit"),
        (tmp_path / "pickle", "not a whole safetensors file"),
        (shipped("paraphraser"), "holds a paraphraser, not a compressor"),
    ]:
        outcome = run("compress", write("a.txt", TEXT), "--model", path)
        assert outcome.status == 1
        assert cause in outcome.error


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot be read"), ("", "no text"), (b"ok\ncaf\xe9", "line 2: it is not utf-8")],
)
def test_bad_input_gets_one_line(run, write, tmp_path, command, content, cause):
    path = tmp_path / "bad.txt" if content is None else write("bad.txt", content)
    status, out, error = run(command, path)
    assert status == 1
    assert out == ""
    assert error.count("\n") == 1
    assert "bad.txt" in error
    assert cause in error


def test_a_bad_parameter_is_named_by_its_line(run, write):
    values = write("p.yaml", "alpha1: 100\nM3: 5\n")
    error = run("simulate", write("a.txt", TEXT), "--parameters", values).error
    assert "p.yaml, line 2: M3: there is no such setting" in error


def test_the_heat_map_never_replaces_the_text(run, write):
    path = write("a.txt", TEXT)
    assert run("saliency", path, "--html", path).status == 1
    assert path.read_text() == TEXT


@pytest.mark.parametrize(
    ("arguments", "heavy"), [(["--help"], "numpy"), (["simulate", "-"], "torch")]
)
def test_commands_import_only_what_they_need(arguments, heavy):
    command = [sys.executable, "-X", "importtime", "-m", "gazenlp", *arguments]
    done = subprocess.run(command, input=TEXT, capture_output=True, text=True, cwd=ROOT, check=True)
    modules = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.stdout
    assert "argparse" in modules
    assert heavy not in modules
