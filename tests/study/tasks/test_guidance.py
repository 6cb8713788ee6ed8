"""Each condition is what its name says: its saliency, its first weights, and which of them move."""

import numpy as np
import pytest
import torch
from toys import CPU, copied_weights, guidance, run_job, task_job, tsm_job

from gazenlp import InputError
from gazenlp.models.tsm import TextSaliencyModel
from gazenlp.predict.batches import Examples, token_saliency
from gazenlp.predict.rules import guided
from gazenlp.weights.checkpoint import load_checkpoint, weights_under
from gazenlp.weights.networks import build_guide, load_tsm, read_tsm
from lib.tasks.ablation import OTHER_TASK, TASKS
from lib.tasks.guidance import Condition
from lib.training.loop import fit


def are_equal(weights, other_weights):
    if weights.keys() != other_weights.keys():
        return False
    return all(torch.equal(weights[name], other_weights[name]) for name in weights)


@pytest.fixture(scope="module")
def checkpoints(toy, tmp_path_factory):
    """Return the checkpoints of the gaze-trained TSM, and of each task's model that adapted it."""
    _, gaze_tsm = run_job(tsm_job(toy), tmp_path_factory.mktemp("tsm"))
    paths = {"gaze": gaze_tsm}
    for task in TASKS:
        job = task_job(task, toy, "ours", gaze_tsm, epochs=1)
        _, paths[task] = run_job(job, tmp_path_factory.mktemp(task))
    return paths


@pytest.fixture
def weights_before_and_after(toy, tmp_path, monkeypatch):
    """Return a function that trains a condition, and returns its first and its last weights."""

    def train(task, condition, start=None):
        before = {}

        def note_weights_and_fit(loop_task, *arguments):
            before.update(copied_weights(loop_task.model))
            return fit(loop_task, *arguments)

        monkeypatch.setattr(TASKS[task], "fit", note_weights_and_fit)
        job = task_job(task, toy, condition, start, epochs=1)
        _, checkpoint = run_job(job, tmp_path / condition)
        after, _ = load_checkpoint(checkpoint, "compressor", "paraphraser")
        return before, after

    return train


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("condition", "attends", "first_tsm", "trains_tsm"),
    [
        ("baseline", False, None, False),
        ("no_fixation", True, None, False),
        ("uniform", True, None, False),
        ("length", True, None, False),
        ("random_init", True, "random", True),
        ("weight_swap", True, "other task", True),
        ("frozen", True, "gaze", False),
        ("shuffled", True, "gaze", False),
        ("ours", True, "gaze", True),
    ],
)
def test_which_weights_a_condition_starts_from_and_trains(
    weights_before_and_after, checkpoints, task, condition, attends, first_tsm, trains_tsm
):
    starts = {"gaze": checkpoints["gaze"], "other task": checkpoints[OTHER_TASK[task]]}
    start = starts.get(first_tsm)

    before, after = weights_before_and_after(task, condition, start)

    tsm_weights = weights_under("guide.tsm.", before)
    assert bool(weights_under("attention.", before)) == attends
    assert bool(tsm_weights) == (first_tsm is not None)
    for checkpoint in checkpoints.values():
        stored_tsm, _ = read_tsm(checkpoint)
        assert are_equal(tsm_weights, stored_tsm) == (checkpoint == start)
    for name in before:
        has_moved = not torch.equal(before[name], after[name])
        should_move = trains_tsm or not name.startswith("guide.")
        assert has_moved == should_move, name


@pytest.mark.parametrize("task", TASKS)
def test_a_seed_gives_every_condition_the_same_task_weights(
    weights_before_and_after, checkpoints, task
):
    without_tsm, _ = weights_before_and_after(task, "no_fixation")
    with_tsm, _ = weights_before_and_after(task, "ours", checkpoints["gaze"])
    task_weights = {name: with_tsm[name] for name in with_tsm if not name.startswith("guide.")}
    assert are_equal(without_tsm, task_weights)


@pytest.mark.parametrize("task", TASKS)
def test_the_tsm_learns_at_its_own_learning_rate(toy, checkpoints, tmp_path, task):
    job = task_job(task, toy, "ours", checkpoints["gaze"], epochs=1)
    job.arguments["guidance"] = guidance("ours", tsm_learning_rate=1e-6)

    _, checkpoint = run_job(job, tmp_path)

    before, _ = read_tsm(checkpoints["gaze"])
    after, _ = read_tsm(checkpoint)
    largest_change = max((after[name] - before[name]).abs().max() for name in before)
    assert 0 < largest_change < 1e-4


def test_a_frozen_tsm_scores_each_sentence_once(toy, checkpoints, tmp_path, monkeypatch):
    forward = TextSaliencyModel.forward
    batch_sizes = []

    def note_size_and_forward(model, words):
        batch_sizes.append(len(words.mask))
        return forward(model, words)

    monkeypatch.setattr(TextSaliencyModel, "forward", note_size_and_forward)
    run_job(task_job("compression", toy, "frozen", checkpoints["gaze"], epochs=3), tmp_path)
    # The corpus has 260 sentences, and the example for the figures is scored at epochs 0 to 3.
    assert sum(batch_sizes) == 260 + 4


@pytest.fixture
def saliency_of(toy, checkpoints):
    """Return a function that gives each row's saliency under a condition, as a model gets it."""

    def saliencies(condition, rows):
        settings = guidance(condition).settings(toy.vectors(), seed=0)
        guide = build_guide(settings, checkpoints["gaze"])
        rule = condition.rule if isinstance(condition, Condition) else None
        examples = guided(rows, toy.vectors(), guide, settings, rule)
        single_rows = sorted(examples.steps(1, 99), key=lambda step: step.numbers[0])
        return [guide(step.load(CPU).words)[0].numpy() for step in single_rows]

    return saliencies


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("no_fixation", [1, 1, 1]),
        ("uniform", [1 / 3, 1 / 3, 1 / 3]),
        ("length", [1 / 8, 3 / 8, 4 / 8]),
        ("oracle", [1 / 13, 1 / 13, 11 / 13]),
    ],
)
def test_the_saliency_of_the_conditions_without_a_tsm(saliency_of, condition, expected):
    (saliency,) = saliency_of(condition, [{"tokens": ["a", "cat", "bird"], "keep": [0, 0, 1]}])
    assert saliency == pytest.approx(expected)


def test_frozen_has_the_saliency_of_the_gaze_trained_tsm(toy, checkpoints, saliency_of):
    tsm, _ = load_tsm(checkpoints["gaze"])
    expected = token_saliency(tsm, Examples(toy["test"], toy.vectors()))
    frozen = saliency_of("frozen", toy["test"])
    assert np.concatenate(frozen) == pytest.approx(np.concatenate(expected), abs=1e-6)


def test_shuffled_permutes_each_sentence_in_the_same_way_in_any_corpus(toy, saliency_of):
    frozen = saliency_of("frozen", toy["test"])
    shuffled = saliency_of("shuffled", toy["test"])

    for shuffled_sentence, frozen_sentence in zip(shuffled, frozen, strict=True):
        assert sorted(shuffled_sentence) == pytest.approx(sorted(frozen_sentence), abs=1e-6)
    has_moved = ~np.isclose(np.concatenate(shuffled), np.concatenate(frozen))
    assert has_moved.mean() > 0.5
    (shuffled_alone,) = saliency_of("shuffled", [toy["test"][5]])
    assert shuffled_alone == pytest.approx(shuffled[5], abs=1e-6)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (lambda row, random: [1], "one weight for each token"),
        (lambda row, random: [-1] * len(row["tokens"]), "none negative"),
        (lambda row, random: row["gaze"], "needs 'gaze', which these rows lack"),
    ],
)
def test_a_rule_that_gives_no_saliency_is_refused(toy, saliency_of, rule, cause):
    with pytest.raises(InputError, match=cause):
        saliency_of(Condition(rule=rule), toy["test"])


def test_an_unknown_rule_is_refused(toy):
    with pytest.raises(ValueError, match="callable"):
        Condition(rule="lenght")
    settings = guidance("length").settings(toy.vectors(), seed=0) | {"rule": "lenght"}
    with pytest.raises(InputError, match="there is no rule lenght; there are gaze"):
        guided(toy["test"], toy.vectors(), build_guide(settings), settings)
