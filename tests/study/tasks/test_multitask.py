"""Training Klerke et al.'s tagger on several tasks at once."""

import numpy as np
import pytest
import torch
from toys import CPU, DIMENSIONS, copied_weights, run_job, tagger_job, training

from gazenlp.models.tagger import MultitaskTagger
from gazenlp.predict.batches import Examples
from lib.tasks import multitask
from lib.training.loop import Optimiser


@pytest.mark.parametrize("task", ["gaze", "supertags", "keep"])
@pytest.mark.parametrize("name", ["cascaded_first_pass", "multitask_regression"])
def test_which_layers_a_step_of_each_task_changes(toy, name, task):
    condition = multitask.CONDITIONS[name]
    heads = multitask.heads(condition, layers=3, supertags=2)
    model = MultitaskTagger(DIMENSIONS, hidden=8, layers=3, dropout=0.0, heads=heads)
    optimiser = Optimiser(multitask.multitask_task(model, [], None, None), training(), CPU)
    examples_by_task = {
        "keep": Examples(toy["train"], toy.vectors(), "keep"),
        "supertags": multitask.supertag_examples(toy, multitask.supertag_categories(toy)).train[0],
        "gaze": multitask.gaze_examples([toy], condition, seed=0).train[0],
    }

    def learn_from(examples, batch_number):
        step = examples.steps(8, 99)[batch_number]
        optimiser.step(step.load(CPU), progress=0.5)

    for examples in examples_by_task.values():  # so that Adam has momentum for every weight
        learn_from(examples, batch_number=0)
    before = copied_weights(model)
    learn_from(examples_by_task[task], batch_number=1)

    changed_parts = set()
    for weight_name, weight in model.state_dict().items():
        if not torch.equal(weight, before[weight_name]):
            changed_parts.add(weight_name.split(".")[1])  # as in recurrent.0.* or heads.gaze.*
    reads_first_layer = condition.cascaded and task != "keep"
    layers = {"0"} if reads_first_layer else {"0", "1", "2"}
    assert changed_parts == layers | {task}


def test_tasks_are_drawn_evenly_and_compression_is_seen_once(toy):
    tasks = [[Examples(toy["train"], toy.vectors(), name)] for name in ("keep", "a", "b")]

    steps = multitask.mixed_steps(tasks, training(batch_size=1), np.random.default_rng(0))

    compression_rows = [step.numbers[0] for step in steps if step.examples.task == "keep"]
    assert sorted(compression_rows) == list(range(200))
    task_of_step = [step.examples.task for step in steps]
    assert 140 < task_of_step.count("a") < 260
    assert 140 < task_of_step.count("b") < 260


@pytest.mark.parametrize("condition", multitask.CONDITIONS)
def test_the_tagger_learns_its_tasks(toy, tmp_path, condition, monkeypatch):
    # Compression is learnt in one epoch, so keep the last one and not the first that is best.
    monkeypatch.setattr("lib.training.loop.best_epoch", lambda history: history[-1]["epoch"])

    result, _ = run_job(tagger_job(toy, condition, epochs=8), tmp_path)

    assert result["history"][-1]["score"] > 95
    auxiliary = result["auxiliary"]
    if condition == "compression_only":
        assert auxiliary == {}
        return
    assert auxiliary["supertags"]["accuracy"] > 95
    assert ("gaze" in auxiliary) == (condition not in ("baseline", "cascaded_no_gaze"))
    if condition.endswith("first_pass"):
        assert result["gaze_bits"][toy.name]["bob"] < 1
        assert auxiliary["gaze"]["accuracy"] > 80


def test_a_run_with_folds_tests_every_sentence(random_labels, tmp_path):
    job = tagger_job(random_labels, "baseline", epochs=1)
    job.arguments["folds"] = 2
    result, _ = run_job(job, tmp_path)
    assert len(result["sentences"]) == 500
