"""Each condition is what its name says: which weights it starts from, and which of them move."""

import numpy as np
import pytest
import torch
from toys import do, guidance, tagger_job, task_job, training, tsm_job

from gazenlp import InputError
from gazenlp.models.compressor import Compressor
from gazenlp.models.tagger import MultitaskTagger
from gazenlp.models.tsm import Guide, TextSaliencyModel
from gazenlp.predict.batches import Examples, p_keep_and_attention, token_saliency
from gazenlp.predict.rules import guided
from gazenlp.weights.checkpoint import load_checkpoint, weights_under
from gazenlp.weights.networks import build_guide, load_tsm, read_tsm
from lib.tasks import compression, joint, multitask, paraphrase
from lib.tasks.guidance import CONDITIONS, Condition
from lib.tasks.tagging import tagging_loss
from lib.training.loop import Optimiser, fit

CPU = torch.device("cpu")
TASKS = {"compression": compression, "paraphrase": paraphrase}


def same(first, second):
    return first.keys() == second.keys() and all(torch.equal(first[n], second[n]) for n in first)


@pytest.fixture(scope="module")
def starts(toy, tmp_path_factory):
    """The gaze-trained TSM, and the model that each task made of it."""
    found = {"gaze": do(tsm_job(toy), tmp_path_factory.mktemp("tsm"))[1]}
    for task in TASKS:
        job = task_job(task, toy, "ours", found["gaze"], epochs=1)
        found[task] = do(job, tmp_path_factory.mktemp(task))[1]
    return found


@pytest.fixture
def before_and_after(toy, tmp_path, monkeypatch):
    def train(task, condition, start=None):
        before = {}

        def watched(task, *arguments):
            before.update({name: x.clone() for name, x in task.model.state_dict().items()})
            return fit(task, *arguments)

        monkeypatch.setattr(TASKS[task], "fit", watched)
        _, checkpoint = do(task_job(task, toy, condition, start, epochs=1), tmp_path / condition)
        return before, load_checkpoint(checkpoint, "compressor", "paraphraser")[0]

    return train


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("condition", "attends", "start", "tsm_moves"),
    [
        ("baseline", False, None, None),
        ("no_fixation", True, None, None),
        ("uniform", True, None, None),
        ("length", True, None, None),
        ("random_init", True, None, True),
        ("weight_swap", True, "other", True),
        ("frozen", True, "gaze", False),
        ("shuffled", True, "gaze", False),
        ("ours", True, "gaze", True),
    ],
)
def test_what_starts_where_and_what_moves(
    before_and_after, starts, task, condition, attends, start, tsm_moves
):
    (other,) = set(TASKS) - {task}
    path = starts.get(other if start == "other" else start)
    before, after = before_and_after(task, condition, path)
    tsm = weights_under("guide.tsm.", before)
    assert bool(weights_under("attention.", before)) == attends
    assert bool(tsm) == (tsm_moves is not None)
    matches = {name for name, file in starts.items() if same(tsm, read_tsm(file)[0])}
    assert matches == {name for name, file in starts.items() if file == path}
    for name in before:
        moved = not torch.equal(before[name], after[name])
        assert moved == (tsm_moves if name.startswith("guide.") else True), name


@pytest.mark.parametrize("task", TASKS)
def test_a_seed_gives_every_condition_the_same_task_weights(before_and_after, starts, task):
    plain, _ = before_and_after(task, "no_fixation")
    ours, _ = before_and_after(task, "ours", starts["gaze"])
    assert same(plain, {name: x for name, x in ours.items() if not name.startswith("guide.")})


@pytest.fixture
def saliency(toy, starts):
    def fixed(condition, rows=None):
        settings = guidance(condition).settings(toy.vectors(), seed=0)
        guide = build_guide(settings, starts["gaze"])
        rule = getattr(condition, "rule", None)
        examples = guided(rows or toy["test"], toy.vectors(), guide, settings, rule)
        steps = sorted(examples.steps(1, 99), key=lambda step: step.numbers[0])
        return [guide(step.load(CPU).words)[0].numpy() for step in steps]

    return fixed


def test_the_saliency_that_each_fixed_condition_gives(toy, starts, saliency):
    row = [{"tokens": ["a", "cat", "bird"], "keep": [0, 0, 1]}]
    assert saliency("no_fixation", row)[0].tolist() == [1, 1, 1]
    assert saliency("uniform", row)[0] == pytest.approx([1 / 3] * 3)
    assert saliency("length", row)[0] == pytest.approx([1 / 8, 3 / 8, 4 / 8])
    assert saliency("oracle", row)[0] == pytest.approx(np.divide([1, 1, 11], 13))
    tsm = token_saliency(load_tsm(starts["gaze"])[0], Examples(toy["test"], toy.vectors()))
    frozen, shuffled = saliency("frozen"), saliency("shuffled")
    assert np.concatenate(frozen) == pytest.approx(np.concatenate(tsm), abs=1e-6)
    assert [sorted(u) for u in shuffled] == [pytest.approx(sorted(u), abs=1e-6) for u in frozen]
    assert np.mean(~np.isclose(np.concatenate(shuffled), np.concatenate(frozen))) > 0.5
    assert saliency("shuffled", [toy["test"][5]])[0] == pytest.approx(shuffled[5], abs=1e-6)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (lambda row, random: [1], "one weight for each token"),
        (lambda row, random: [-1] * len(row["tokens"]), "none negative"),
        (lambda row, random: row["gaze"], "needs 'gaze', which these rows lack"),
    ],
)
def test_a_rule_that_gives_no_u_is_refused(saliency, rule, cause):
    with pytest.raises(InputError, match=cause):
        saliency(Condition(rule=rule))


def test_an_unknown_rule_is_refused(toy):
    with pytest.raises(ValueError, match="callable"):
        Condition(rule="lenght")
    settings = guidance("length").settings(toy.vectors(), seed=0) | {"rule": "lenght"}
    with pytest.raises(InputError, match="there is no rule lenght; there are gaze"):
        guided(toy["test"], toy.vectors(), build_guide(settings), settings)


@pytest.mark.parametrize("task", TASKS)
def test_the_tsm_learns_at_its_own_rate(toy, starts, tmp_path, task):
    job = task_job(task, toy, "ours", starts["gaze"], epochs=1)
    job.arguments["guidance"] = guidance("ours").model_copy(update={"tsm_learning_rate": 1e-6})
    before, after = read_tsm(starts["gaze"])[0], read_tsm(do(job, tmp_path)[1])[0]
    assert 0 < max((after[name] - before[name]).abs().max() for name in before) < 1e-4


def test_a_frozen_tsm_scores_each_training_sentence_once(toy, starts, tmp_path, monkeypatch):
    forward, seen = TextSaliencyModel.forward, []

    def counted(model, words):
        seen.append(len(words.mask))
        return forward(model, words)

    monkeypatch.setattr(TextSaliencyModel, "forward", counted)
    do(task_job("compression", toy, "frozen", starts["gaze"], epochs=3), tmp_path)
    assert sum(seen) == 260 + 4  # and the one that is traced at each epoch


@pytest.mark.parametrize("task", ["gaze", "supertags", "keep"])
@pytest.mark.parametrize("condition", ["cascaded_first_pass", "multitask_regression"])
def test_which_layers_a_step_of_each_task_changes(toy, condition, task):
    row = multitask.CONDITIONS[condition]
    model = MultitaskTagger(16, 8, 3, 0.0, multitask.heads(row, layers=3, supertags=2))
    parts = {
        "keep": Examples(toy["train"], toy.vectors(), "keep"),
        "supertags": multitask.supertag_examples(toy)[0][0],
        "gaze": multitask.gaze_examples([toy], multitask.Auxiliary(gaze="first_pass"), 0)[0][0],
    }
    optimiser = Optimiser(multitask.multitask_task(model, [], None, None), training(), CPU)
    for examples in parts.values():  # so that Adam has momentum everywhere
        optimiser.step(examples.steps(8, 99)[0].load(CPU), 0.5)
    before = {name: x.clone() for name, x in model.state_dict().items()}
    optimiser.step(parts[task].steps(8, 99)[1].load(CPU), 0.5)
    moved = {
        name.split(".")[1] for name, x in model.state_dict().items() if (x != before[name]).any()
    }
    inner_only = row.cascaded and task != "keep"
    assert moved == ({"0", task} if inner_only else {"0", "1", "2", task})


def test_tasks_are_drawn_evenly_and_compression_is_seen_once(toy):
    tasks = [[Examples(toy["train"], toy.vectors(), name)] for name in ("keep", "a", "b")]
    steps = multitask.mixed_steps(tasks, training(batch_size=1), np.random.default_rng(0))
    names = [step.examples.task for step in steps]
    assert sorted(s.numbers[0] for s in steps if s.examples.task == "keep") == list(range(200))
    assert 140 < names.count("a") < 260 and 140 < names.count("b") < 260


def test_shuffled_gaze_labels_stay_in_their_sentence(toy):
    true, shuffled = (
        [
            row["gaze"]
            for row in multitask.gaze_examples(
                [toy], multitask.Auxiliary(gaze="first_pass", shuffled=mixed), 0
            )[0][0].rows
        ]
        for mixed in (False, True)
    )
    assert true != shuffled and list(map(sorted, true)) == list(map(sorted, shuffled))


@pytest.mark.parametrize("condition", multitask.CONDITIONS)
def test_the_tagger_learns_its_tasks(toy, tmp_path, condition, monkeypatch):
    # Compression is learnt in one epoch, so keep the last one and not the first that is best.
    monkeypatch.setattr("lib.training.loop.best_epoch", lambda history: history[-1]["epoch"])
    result, _ = do(tagger_job(toy, condition, epochs=8), tmp_path)
    assert result["history"][-1]["score"] > 95
    assert result["auxiliary"]["supertags"]["accuracy"] > 95
    assert ("gaze" in result["auxiliary"]) == (condition not in ("baseline", "cascaded_no_gaze"))
    if condition.endswith("first_pass"):
        assert result["gaze_bits"][toy.name]["bob"] < 1
        assert result["auxiliary"]["gaze"]["accuracy"] > 80


def test_padding_adds_nothing_to_a_tagging_loss(toy):
    rows = [{"tokens": ["a", "cat"], "keep": [0, 1]}, {"tokens": ["a"], "keep": [0]}]
    batch = Examples(rows, toy.vectors()).steps(2, 99)[0].load(CPU)
    logits = torch.tensor([[[0.0, 0], [0, 0]], [[0, 0], [-50, 50]]])
    assert tagging_loss(logits, batch, "keep").item() == pytest.approx(np.log(2))


def test_a_tsm_gets_its_own_rate_unless_the_condition_asks_for_one(pipeline):
    built, settings = pipeline(), training(learning_rate=0.5)
    rates = {
        name: joint.guidance_of(built, CONDITIONS[name], settings)["guidance"].tsm_learning_rate
        for name in ("ours", "random_init", "ours_one_rate", "frozen")
    }
    assert rates == {"ours": 0.001, "random_init": 0.001, "ours_one_rate": 0.5, "frozen": None}


@pytest.mark.parametrize("bypass", [True, False])
def test_without_the_bypass_only_attention_tells_words_apart(toy, bypass):
    """With a u of 0 every word attends evenly, and so gets the same context."""
    torch.manual_seed(0)
    model = Compressor(16, 8, 1, 8, 0.0, Guide(None, mean_one=False), bypass)
    examples = Examples(toy["test"][:1], toy.vectors())
    examples.saliency = [np.zeros(examples.lengths[0])]
    ((chances, _),) = p_keep_and_attention(model, examples)
    assert (np.ptp(chances) > 1e-4) == bypass
