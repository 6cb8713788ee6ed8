"""The settings, and what a notebook gets from its pipeline."""

import shutil

import pytest
import torch
from helpers import ROOT
from toys import toy_row, vectors

from gazenlp import InputError
from gazenlp.corpora.settings import Origin
from gazenlp.models.paraphraser import PaperParaphraser
from gazenlp.text.vectors import Vectors
from gazenlp.weights.checkpoint import load_checkpoint
from gazenlp.weights.networks import load_compressor, load_paraphraser
from lib import LINKS
from lib.data.datasets import Dataset, write_dataset
from lib.extensions import follow_ups
from lib.pipeline import Pipeline
from lib.preparation import Preparation
from lib.ship import ship
from lib.stage import retry_missing_corpora
from lib.tasks import compression, multitask, saliency
from lib.tasks.ablation import ablation_jobs
from lib.tasks.guidance import CONDITIONS, Guidance
from lib.tasks.paraphrase import train_paraphraser
from lib.tasks.saliency import train_tsm
from lib.training.loop import Workspace


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("  readers: 10", "  raeders: 10", "ezreader.raeders: there is no such setting"),
        ("  readers: 10", "  readers: 0", "ezreader.readers: Input should be greater than 0"),
        ("  mean_one: false", "  mean_one: no", "joint.mean_one: .* not 'no'"),
        ("  beams: [1, 4]", "  beams: [4, 4]", "paraphrase.beams: .* each only once"),
        ("  conditions: [baseline", "  conditions: [our]", "'our' is none of the conditions"),
        ("joint:", "jiont:", "jiont: there is no such setting"),
        ("    geco: {source: geco}", "    geco: {source: gecko}", "should be one of provo"),
    ],
)
def test_a_bad_setting_is_refused_with_its_line(write, old, new, cause):
    lines = (ROOT / "params.yaml").read_text().splitlines()
    number = next(n for n, line in enumerate(lines) if line.startswith(old.split(":")[0] + ":"))
    lines[number] = new
    with pytest.raises(InputError, match=rf"params\.yaml, line {number + 1}: .*{cause}"):
        Pipeline(write("params.yaml", "\n".join(lines)).parent)


def test_a_missing_input_names_the_stage_that_makes_it(tmp_path):
    shutil.copy(ROOT / "params.yaml", tmp_path)
    pipeline = Pipeline(tmp_path)
    with pytest.raises(InputError, match="repro corpora` makes it"):
        pipeline.datasets("gaze")
    with pytest.raises(InputError, match="repro ezreader` makes it"):
        pipeline.simulated_gaze()


def test_a_study_has_one_precision(write):
    text = (ROOT / "params.yaml").read_text()
    assert Pipeline().store.precision == "float32"
    changed = write("params.yaml", text.replace("precision: float32", "precision: bfloat16"))
    assert Pipeline(changed.parent).store.precision == "bfloat16"
    write("params.yaml", text.replace("epochs: 6,", "epochs: 6, precision: float16,"))
    with pytest.raises(InputError, match="one precision, not float16 and float32"):
        Pipeline(changed.parent)


@pytest.mark.parametrize(("has", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_the_settings_of_the_first_release_still_hold(monkeypatch, has, precision):
    monkeypatch.setattr("torch.cpu.get_capabilities", lambda: {"avx512_bf16": has}, raising=False)
    params = Pipeline("tests/formats/1").params
    assert params.precision == precision and params.follow_ups.large_corpus.seeds == [0]


def test_the_released_way_to_train_without_notebooks(pipeline):
    built = pipeline()
    runs = built.run(ablation_jobs(built, "compression", ["no_fixation", "ours"]))
    assert runs[2].labels == {"corpus": "small", "condition": "ours", "seed": 0}
    assert all(run.checkpoint.exists() and len(run["test"]) == 30 for run in runs)
    assert not built.results().exists()


def test_rows_can_be_sliced(toy):
    rows = list(toy["test"])
    assert toy["test"][:3] == rows[:3] and toy["test"][::-7] == rows[::-7]


def test_a_corpus_that_cannot_be_had_stops_only_what_needs_it(pipeline, write, monkeypatch, capfd):
    monkeypatch.setenv("GAZENLP_STAGE", "a stage")
    built = pipeline()
    source = write("small", "tokens,keep\n" + "".join(f"a {n},1 0\n" for n in range(20)))
    preparation = Preparation(built)
    preparation.vectors = {}
    assert list(preparation.prepare("compression")) == ["small"]  # there is no file `large`
    preparation.link_sources("corpora")
    assert "only what must be trained on it will stop" in capfd.readouterr().err
    assert [link.resolve() for link in (built.folder / LINKS / "corpora").iterdir()] == [source]

    assert compression.training_jobs(built)
    with pytest.raises(InputError, match="corpus large: there is no file"):
        follow_ups.jobs(built)
    assert (built.folder / LINKS / "corpora").exists()
    retry_missing_corpora(built.folder)
    assert not (built.folder / LINKS / "corpora").exists()

    write("large", source.read_text())
    preparation.prepare("compression")
    preparation.link_sources("corpora")
    retry_missing_corpora(built.folder)
    assert (built.folder / LINKS / "corpora").exists()


def test_the_tsm_keeps_its_key_without_an_optional_corpus(pipeline):
    built = pipeline()
    (ours, _), key = compression.training_jobs(built, ["ours"]), built.store.key
    text = (built.folder / "params.yaml").read_text()
    (built.folder / "params.yaml").write_text(
        text.replace("unseen:\n", "unseen:\n      optional: true\n")
    )
    assert "unseen" in saliency.tested(Pipeline(built.folder))
    shutil.rmtree(built.data("gaze", "unseen"))
    without = Pipeline(built.folder)
    assert "unseen" not in saliency.tested(without)
    assert key(compression.training_jobs(without, ["ours"])[0]) == key(ours)


@pytest.mark.parametrize("model", ["tsm", "compressor", "paraphraser", "tagger"])
def test_each_model_trains_in_the_papers_form_and_size(tmp_path, model):
    params = Pipeline("pipelines/paper").params

    def widened(width):
        return lambda words: Vectors(words, vectors(words)[words].repeat(20, 1)[:, :width], {})

    rows = [(split, toy_row(["the", "cat", "horse"])) for split in ("train", "validation", "test")]
    widths = {name: widened(origin.dimensions) for name, origin in params.vectors}
    data = write_dataset(tmp_path / "data", rows, widths, {})
    narrow, tsm = Dataset(data.folder, "narrow"), params.saliency.model
    guidance = Guidance(condition=CONDITIONS["random_init"], tsm_size=tsm, tsm_learning_rate=1e-4)
    train, arguments, training = {
        "tsm": (train_tsm, [[(data, 1)], None, tsm, False], params.saliency.pretraining),
        "compressor": (
            compression.train_compressor,
            [data, params.compression.model, guidance],
            params.compression.training,
        ),
        "paraphraser": (
            train_paraphraser,
            [data, params.paraphrase.model, guidance],
            params.paraphrase.training,
        ),
        "tagger": (
            multitask.train_tagger,
            [
                narrow,
                narrow,
                [narrow],
                multitask.CONDITIONS["cascaded_first_pass"],
                params.multitask.model,
            ],
            params.multitask.training,
        ),
    }[model]
    workspace = Workspace(tmp_path, torch.device("cpu"))
    history = train(workspace, *arguments, training.model_copy(update={"epochs": 2}), 0)["history"]
    assert 0 < history[1]["loss"] != history[2]["loss"] > 0
    if model == "compressor":
        compressor, _ = load_compressor(workspace.checkpoint)
        assert not compressor.bypass
    if model == "paraphraser":
        paraphraser, _ = load_paraphraser(workspace.checkpoint)
        assert isinstance(paraphraser, PaperParaphraser)
    for file in tmp_path.glob("*.safetensors"):  # about a gigabyte
        file.unlink()


def test_the_best_run_of_the_large_corpus_is_shipped_in_16_bits(pipeline, tmp_path):
    built = pipeline(seeds=[7, 8], conditions=["no_fixation", "ours"])
    passes = [job for job in follow_ups.jobs(built) if job.step == "last_pass"]
    runs = built.run(passes[1:3])  # the others have no record
    ship(built, "compressor", tmp_path / "shipped")
    weights, settings = load_checkpoint(tmp_path / "shipped", "compressor")
    assert settings["seed"] == max(runs, key=lambda run: run.validation_score).labels["seed"]
    assert len(list(tmp_path.glob("runs/last_pass-*"))) == 2
    assert {value.dtype for value in weights.values()} == {torch.float16}


@pytest.mark.parametrize("holder", [list, tuple])
def test_data_from_ones_own_files_has_no_recipe_to_be_listed_by(pipeline, holder):
    built = pipeline()
    listed, own = (
        built.prepared("a", "corpora", holder([origin, 3]), optional=True)
        for origin in (Origin(source="provo"), Origin(files=["mine.csv"]))
    )
    assert listed.recipe and own.recipe is None
