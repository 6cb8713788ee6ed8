"""What `google_200k` needs: a normalised copy, settings of its own, a last pass, and a switch."""

import gzip
import os
from collections import Counter

import numpy as np
import pytest
import torch
from helpers import ROOT
from toys import toy_dataset, vectors

from gazenlp import InputError
from gazenlp.corpora.origins import Library
from gazenlp.corpora.sources import LOCAL
from gazenlp.weights.checkpoint import load_checkpoint
from lib.data.prepare import prepare_corpus, read_corpus
from lib.data.settings import Corpus
from lib.extensions import follow_ups, large_corpus
from lib.extensions.large_corpus import large_corpus_jobs
from lib.pipeline import Pipeline
from lib.preparation import Preparation
from lib.stage import execute
from lib.study import study_jobs
from lib.tasks import compression
from lib.tasks.ablation import ablation_jobs

COPY = "tokens\tkeep\nann has ## cats\t1 1 0 1\n<unk> ran\t1 1\n\ufeff ann ran\t0 1 1\n ran\t1\n"
NATURAL = "tokens,keep\nAnn has 12 cats,1 1 0 1\nZed has cats,1 1 1\nZed ran,1 1\n"


@pytest.fixture
def normalised(write, tmp_path, monkeypatch):
    monkeypatch.setenv(LOCAL, str(tmp_path))
    write("compression/google/train.normalised.tsv.gz", gzip.compress(COPY.encode()))
    write("natural.csv", NATURAL)
    parts = {"test": [0, 1], "validation": [1, 2], "train": {"source": "google_train"}}
    corpus, library = Corpus(files=["natural.csv"], **parts), Library(tmp_path)
    return prepare_corpus("compression", "a", corpus, library, {"wide": vectors}, tmp_path / "a")


def test_normalised_training_rows_lose_those_of_the_other_files(normalised):
    assert [row["tokens"] for row in normalised["train"]] == [["<unk>", "ann", "ran"], ["ran"]]
    assert normalised.manifest["left_out"]["train rows that its other files also have"] == 2


def test_test_rows_keep_their_tokens_and_get_the_vectors_of_their_normal_form(normalised):
    assert normalised["test"][0]["tokens"] == ["Ann", "has", "12", "cats"]
    forms = ["ann", "##", "<unk>"]
    found = normalised.vectors()[["Ann", "12", "Zed"]]
    np.testing.assert_allclose(found, vectors(forms)[forms], atol=0.01)


def test_the_real_copy_loses_its_five_evaluation_sentences(real, corpora, monkeypatch):
    real("compression/google/train.normalised.tsv.gz")
    monkeypatch.setenv(LOCAL, str(corpora))
    corpus = Pipeline().params.corpora.compression["google_200k"]
    splits, _ = read_corpus("compression", "a", corpus, Library(ROOT), Counter())
    assert len(splits["train"]) == 200_000 - 13  # one of the five is there nine times


def labels(jobs):
    return [" ".join(map(str, job.labels.values())) for job in jobs]


def test_the_large_corpus_has_its_own_conditions_and_seeds(pipeline):
    built = pipeline()
    assert labels(large_corpus_jobs(built)[0]) == ["large no_fixation 7", "large ours 7"]
    assert labels(ablation_jobs(built, "compression", ["ours"])) == ["small ours 0", "small ours 1"]


def test_a_skipped_corpus_is_neither_read_nor_trained_on(pipeline, write):
    skipping = pipeline(large={"skip": True})
    assert large_corpus_jobs(skipping) == ([], [])
    write("small", NATURAL)  # and there is no file `large`
    preparation = Preparation(skipping)
    preparation.vectors = {}
    assert list(preparation.prepare("compression")) == ["small"]


def test_the_other_runs_are_listed_when_the_large_corpus_could_not_be_had(pipeline, capsys):
    built = pipeline()
    built.data("compression", "large", "manifest.json").unlink()
    built.data("compression", "large", "missing.txt").write_text("large is not there")
    assert {job.experiment for job in study_jobs(built, ["compression/*"])} == {"compression"}
    assert "large_corpus are left out: large is not there" in "".join(capsys.readouterr())


def test_the_stage_of_a_skipped_corpus_leaves_its_folders_and_no_scores(pipeline, monkeypatch):
    skipping = pipeline(large={"skip": True})
    monkeypatch.setattr(os, "environ", dict(os.environ))
    execute("13_large_corpus", skipping.folder)
    assert list(skipping.results("large_corpus").iterdir()) == []
    assert skipping.results("runs", "large_corpus").is_dir()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"small": {"skip": True}}, "a last_pass needs small, which has `skip: true`"),
        ({"large": {"experiments": ["compression"]}}, "large is the large_corpus, so give it"),
        ({"corpus": "huge"}, "large_corpus names huge, which is not in corpora.compression"),
        ({"conditions": ["no_fixation", "ours", "weight_swap"]}, "cannot include weight_swap"),
    ],
)
def test_settings_that_cannot_run_are_refused(pipeline, change, cause):
    with pytest.raises(InputError, match=cause):
        pipeline(**change)


def test_a_last_pass_goes_on_from_the_trained_model(pipeline):
    built = pipeline()
    first, last = built.run(jobs[1] for jobs in large_corpus_jobs(built))
    assert last.labels == first.labels
    assert last["history"][0]["score"] == first.validation_score < last.validation_score
    before, after = (load_checkpoint(run.checkpoint, "compressor")[0] for run in (first, last))
    assert not torch.equal(before["guide.tsm.output.weight"], after["guide.tsm.output.weight"])
    assert large_corpus_jobs(pipeline(last_pass=None))[1] == []


def test_a_last_pass_with_other_test_rows_is_refused(pipeline):
    built = pipeline()
    toy_dataset(built.data("compression", "small"), seed=1)
    with pytest.raises(InputError, match="needs small to have the same validation and test rows"):
        large_corpus_jobs(built)


def test_the_large_corpus_is_a_family_of_its_own(pipeline):
    built = pipeline(conditions=["baseline", "no_fixation", "ours"])
    found = large_corpus.experiment(built)
    assert {job.labels["corpus"] for job in found.jobs} == {"large"}
    assert found.pairs[0] == ("ours", "no_fixation") and ("no_fixation", "baseline") in found.pairs
    assert {job.labels["corpus"] for job in compression.experiment(built).jobs} == {"small"}


def test_a_follow_up_changes_what_it_says_and_shares_the_runs_that_stay(pipeline):
    built = pipeline()
    shared = {"conditions": ["no_fixation", "ours"], "seeds": [0]}
    on_small = shared | {"task": "compression", "corpus": "small"}
    rows = {
        "scaled": on_small | {"mean_one": True},
        "literal": on_small | {"bypass": False},
        "later": on_small | {"bypass": False, "skip": True},
        "reworded": shared | {"task": "paraphrase", "corpus": "sample", "mean_one": True},
    }
    built.params = built.params.model_copy(update={"follow_ups": follow_ups.Section(**rows)})
    jobs = {job.name: job for job in follow_ups.jobs(built)}
    assert [name for name in jobs if "/small/" in name and name.endswith("-0")] == [
        "compression/small/no_fixation-0",
        "scaled/small/ours-0",
        "literal/small/no_fixation-0",
        "literal/small/ours-0",
    ]
    assert jobs["scaled/small/ours-0"].arguments["guidance"].mean_one
    assert not jobs["literal/small/ours-0"].arguments["size"].bypass
    (trained,) = jobs["reworded/sample/ours-0.test_beam_1"].parents
    assert trained.name == "reworded/sample/ours-0"  # and so it replaces no record of the task's
    assert [parent.name for parent in trained.parents] == ["saliency/sample/hybrid-0"]


def test_a_follow_up_keeps_the_settings_that_it_does_not_name(pipeline):
    built = pipeline()
    row = {"task": "compression", "corpus": "small", "conditions": ["ours"], "seeds": [0]}
    rows = {"literal": row | {"bypass": False}, "unscaled": row | {"mean_one": False}}
    scaled = built.params.joint.model_copy(update={"mean_one": True})
    changes = {"follow_ups": follow_ups.Section(**rows), "joint": scaled}
    built.params = built.params.model_copy(update=changes)
    jobs = {job.name: job for job in follow_ups.jobs(built)}
    assert jobs["literal/small/ours-0"].arguments["guidance"].mean_one
    assert not jobs["unscaled/small/ours-0"].arguments["guidance"].mean_one


@pytest.mark.parametrize(("task", "key"), [("paraphrase", "bypass"), ("multitask", "mean_one")])
def test_a_follow_up_cannot_change_what_its_task_lacks(pipeline, task, key):
    corpus = "sample" if task == "paraphrase" else "small"
    row = {"task": task, "corpus": corpus, "conditions": ["baseline"], "seeds": [0], key: False}
    with pytest.raises(ValueError, match=f"follow_ups.odd sets {key}, which {task} lacks"):
        follow_ups.Section(odd=row).check(pipeline().params.corpora)
