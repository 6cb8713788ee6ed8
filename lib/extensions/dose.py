"""Dose and response: how much must u know of the answer before the compressor gains from it?"""

from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from gazenlp.files import version
from gazenlp.predict.rules import guided, noisy_oracle
from gazenlp.settings import Settings
from gazenlp.weights.networks import load_compressor
from lib.data.datasets import Dataset
from lib.data.settings import Corpora
from lib.experiment import Experiment
from lib.metrics.compression import LABEL_COUNTS, label_scores
from lib.metrics.information import auc_within
from lib.params import check_names
from lib.pipeline import Pipeline
from lib.tasks import joint
from lib.tasks.compression import CompressorSize, train_compressor
from lib.tasks.guidance import CONDITIONS, Condition, Guidance
from lib.training.jobs import Job, seeded
from lib.training.loop import Workspace
from lib.training.settings import Distinct, Seeds, Training

READINGS = {  # of equations 2 and 3
    "keys": {"mean_one": False},  # as in the other experiments
    "keys_mean_one": {"mean_one": True},
    "queries": {"mean_one": False, "on_queries": True},
}


class Section(Settings):
    corpus: str
    seeds: Seeds
    flipped: Distinct[Annotated[float, Field(ge=0, le=0.5)]]
    model: CompressorSize
    training: Training

    def check(self, corpora: Corpora) -> None:
        check_names("dose.corpus", [self.corpus], corpora, "compression")


def conditions(settings: Section) -> dict[str, Condition]:
    doses = {
        f"oracle_{100 * share:g}_flipped": Condition(rule=partial(noisy_oracle, flipped=share))
        for share in settings.flipped
    }
    return {"uniform": CONDITIONS["uniform"], "gaze": CONDITIONS["frozen"], **doses}


@version(1)
def train_dosed(
    workspace: Workspace, data: Dataset, guidance: Guidance, start: Path | None, **shared: Any
) -> dict[str, Any]:
    """A compressor's run, with how well its u tells kept from deleted test tokens."""
    result = train_compressor(workspace, data, guidance=guidance, start=start, **shared)
    model, settings = load_compressor(workspace.checkpoint)
    test = guided(data["test"], data.vectors(), model.guide, settings, guidance.condition.rule)
    known = auc_within([row["keep"] for row in test.rows], test.saliency or [])
    scores = result["scores"] | {"auc": known}
    counts = result["sentences"][LABEL_COUNTS]
    return {"history": result["history"], "scores": scores, "sentences": counts}


def jobs(pipeline: Pipeline) -> list[Job]:
    settings, found = pipeline.section(Section), []
    shared = {"data": pipeline.dataset("compression", settings.corpus), "size": settings.model}
    for reading, (name, condition) in product(READINGS, conditions(settings).items()):
        own = joint.guidance_of(pipeline, condition, settings.training)
        own["guidance"] = own["guidance"].model_copy(update=READINGS[reading])
        arguments = shared | own | {"training": settings.training}
        labels = {"corpus": reading, "condition": name}
        found += seeded(Job(train_dosed, arguments, labels, "dose"), settings.seeds)
    return found


def experiment(pipeline: Pipeline) -> Experiment:
    """A reading takes the place of a corpus, so that each has its own comparisons."""
    names = conditions(pipeline.section(Section))
    pairs = [(name, "uniform") for name in names if name != "uniform"]
    return Experiment("dose", jobs(pipeline), label_scores, {"f1": "F1"}, pairs)
