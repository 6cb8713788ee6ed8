"""Follow-ups: experiments that repeat one of the papers' with other settings.

Each is an entry under `follow_ups` in params.yaml, and answers one objection to the first results.
"""

from copy import copy
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from gazenlp.errors import InputError
from gazenlp.settings import Settings, first_problem
from lib.data.datasets import Dataset
from lib.experiment import Experiment
from lib.extensions.reliance import reliance_job
from lib.params import Params, check_names
from lib.pipeline import Pipeline
from lib.tasks import compression, guidance, joint, multitask, paraphrase
from lib.training.jobs import Job
from lib.training.settings import Distinct, Seeds, Training
from lib.training.store import Run

TASKS = {"compression": compression, "paraphrase": paraphrase, "multitask": multitask}

# The settings that only some tasks have, with those tasks.
TASKS_BY_SETTING = {
    "mean_one": ["compression", "paraphrase"],
    "seeds_by_condition": ["compression", "paraphrase"],
    "last_pass": ["compression"],
    "test_reliance": ["compression"],
}

Pair = Annotated[list[str], Field(min_length=2, max_length=2)]


class LastPass(Settings):
    """A little more training, on another corpus with the same validation and test rows."""

    corpus: str
    training: Training


class FollowUp(Settings):
    """The settings of one follow-up. Whatever it does not name stays as its task has it."""

    task: Literal["compression", "paraphrase", "multitask"]
    corpus: str
    conditions: Distinct[str]
    seeds: Seeds
    seeds_by_condition: dict[str, Seeds] = {}
    pairs: list[Pair] = []  # by default, those of the task's pairs that its conditions allow
    model: dict[str, Any] = {}  # changes to the task's `model`
    training: Training | None = None
    mean_one: bool | None = None
    last_pass: LastPass | None = None
    test_reliance: bool = False  # whether to test each run with its saliency replaced too
    skip: bool = False

    @property
    def corpus_kind(self) -> str:
        return "paraphrase" if self.task == "paraphrase" else "compression"

    @model_validator(mode="after")
    def suits_its_task(self) -> Self:
        settings = self.model_dump(exclude_defaults=True)
        for setting, tasks in TASKS_BY_SETTING.items():
            if setting in settings and self.task not in tasks:
                raise ValueError(f"it sets {setting}, which {self.task} lacks")
        for condition in self.conditions:
            if condition not in _possible_conditions(self.task):
                raise ValueError(f"it cannot have the condition {condition}")
        return self

    @model_validator(mode="after")
    def names_only_its_conditions(self) -> Self:
        paired = [condition for pair in self.pairs for condition in pair]
        for condition in [*self.seeds_by_condition, *paired]:
            if condition not in self.conditions:
                raise ValueError(f"it names {condition}, which is not in its conditions")
        return self


def _possible_conditions(task: str) -> set[str]:
    """Return the task's conditions, but for `weight_swap`, which needs a run of another task."""
    if task == "multitask":
        return set(multitask.CONDITIONS)
    conditions = set(guidance.CONDITIONS) - {"weight_swap"}
    if task == "paraphrase":
        return conditions - set(guidance.COMPRESSION_ONLY)
    return conditions


class Section(Settings, extra="allow"):
    """The section `follow_ups` of params.yaml, in which each key is the name of a follow-up."""

    __pydantic_extra__: dict[str, FollowUp]

    def check(self, params: Params) -> None:
        """Refuse a follow-up that does not fit the rest of params.yaml."""
        for name, follow_up in self:
            key = f"follow_ups.{name}"
            corpus = follow_up.corpus
            kind = follow_up.corpus_kind
            check_names(key, [corpus], params, kind, needed=False)
            if follow_up.last_pass:
                is_active = not follow_up.skip and corpus in params.corpora.used(kind)
                last_corpus = follow_up.last_pass.corpus
                check_names(f"{key}.last_pass", [last_corpus], params, kind, needed=is_active)
            if getattr(params, follow_up.task) is None:
                raise ValueError(f"{key} repeats {follow_up.task}, which has no settings")
            try:
                _changed_model(params, follow_up)
            except ValidationError as error:
                _, cause = first_problem(error)
                raise ValueError(f"{key}.model: {cause}") from None


def settings_by_name(pipeline: Pipeline) -> dict[str, FollowUp]:
    """Return the settings of every follow-up, skipped or not."""
    return dict(pipeline.optional(Section) or [])


def active_names(pipeline: Pipeline) -> list[str]:
    """Return the names of the follow-ups that are not skipped, and whose corpus is in use."""
    return [
        name
        for name, follow_up in settings_by_name(pipeline).items()
        if not follow_up.skip and _has_corpus(pipeline, follow_up)
    ]


def skipped_names(pipeline: Pipeline) -> list[str]:
    """Return the names of the follow-ups with `skip: true`, which no stage trains or reports."""
    return [name for name, follow_up in settings_by_name(pipeline).items() if follow_up.skip]


def jobs(pipeline: Pipeline) -> list[Job]:
    """Return the jobs of all follow-ups that are not skipped."""
    return [job for name in active_names(pipeline) for job in jobs_of(pipeline, name)]


def experiments(pipeline: Pipeline) -> dict[str, Experiment]:
    """Return the experiment of each follow-up that is not skipped, by its name."""
    return {name: experiment_of(pipeline, name) for name in active_names(pipeline)}


def jobs_of(pipeline: Pipeline, name: str) -> list[Job]:
    """Return every job of one follow-up."""
    follow_up = settings_by_name(pipeline)[name]
    return _assign_record_folders(pipeline, name, _task_jobs(pipeline, follow_up))


def experiment_of(pipeline: Pipeline, name: str) -> Experiment:
    """Return one follow-up's experiment, which is a family of comparisons of its own."""
    follow_up = settings_by_name(pipeline)[name]
    changed_pipeline = _changed_pipeline(pipeline, follow_up)
    if follow_up.task == "paraphrase":  # it is decoded with the beam that the task chose
        repeated = paraphrase.experiment(changed_pipeline, paraphrase.chosen_beam(pipeline))
    else:
        repeated = TASKS[follow_up.task].experiment(changed_pipeline)

    tested = [_with_last_pass(pipeline, follow_up, job) for job in repeated.jobs]
    pairs = [(first, second) for first, second in follow_up.pairs]
    return repeated._replace(
        name=name,
        jobs=_assign_record_folders(pipeline, name, tested),
        pairs=pairs or repeated.pairs,
        repeats=follow_up.task,
    )


def finished_runs(pipeline: Pipeline, name: str) -> list[Run]:
    """Return the runs of one follow-up that are finished, even if it is skipped. Nothing trains.

    The list is empty if params.yaml lacks the follow-up, or does not use its corpus.
    """
    follow_up = settings_by_name(pipeline).get(name)
    if follow_up is None or not _has_corpus(pipeline, follow_up):
        return []
    finished_jobs = pipeline.store.finished(jobs_of(pipeline, name))
    return pipeline.run(finished_jobs)


def _has_corpus(pipeline: Pipeline, follow_up: FollowUp) -> bool:
    return bool(pipeline.datasets(follow_up.corpus_kind, names=[follow_up.corpus]))


def _changed_model(params: Params, follow_up: FollowUp) -> Settings:
    """Return the task's `model` settings with the follow-up's changes."""
    model: Settings = getattr(params, follow_up.task).model
    return model.model_validate(model.model_dump() | follow_up.model)


def _changed_pipeline(pipeline: Pipeline, follow_up: FollowUp) -> Pipeline:
    """Return the pipeline as it would be if the task itself had the follow-up's settings."""
    params = pipeline.params

    task_changes: dict[str, Any] = {
        "conditions": follow_up.conditions,
        "seeds": follow_up.seeds,
        "seeds_by_condition": follow_up.seeds_by_condition,
        "model": _changed_model(params, follow_up),
    }
    if follow_up.training:
        task_changes |= {"training": follow_up.training, "training_by_corpus": {}}
    task_settings = getattr(params, follow_up.task)
    sections: dict[str, Settings] = {follow_up.task: task_settings.model_copy(update=task_changes)}

    corpus = getattr(params.corpora, follow_up.corpus_kind)[follow_up.corpus]
    only_corpus = {follow_up.corpus: corpus.model_copy(update={"experiments": [follow_up.task]})}
    sections["corpora"] = params.corpora.model_copy(update={follow_up.corpus_kind: only_corpus})

    if follow_up.mean_one is not None:
        joint_settings = pipeline.section(joint.Section)
        sections["joint"] = joint_settings.model_copy(update={"mean_one": follow_up.mean_one})

    changed_pipeline = copy(pipeline)
    changed_pipeline.params = params.model_copy(update=sections)
    return changed_pipeline


def _task_jobs(pipeline: Pipeline, follow_up: FollowUp) -> list[Job]:
    """Return a follow-up's jobs, still under its task's name, with the steps of a run together."""
    task_jobs = []
    for job in TASKS[follow_up.task].jobs(_changed_pipeline(pipeline, follow_up)):
        task_jobs.append(job)
        final = _with_last_pass(pipeline, follow_up, job)
        if final is not job:
            task_jobs.append(final)
        if follow_up.test_reliance and _has_saliency(job):
            task_jobs.append(reliance_job(final))
    return task_jobs


def _has_saliency(job: Job) -> bool:
    return "guidance" in job.arguments and job.arguments["guidance"].condition.has_saliency


def _with_last_pass(pipeline: Pipeline, follow_up: FollowUp, job: Job) -> Job:
    """Return the last pass that continues a training job, or the job itself if it has none."""
    if not follow_up.last_pass or job.function is not compression.train_compressor:
        return job
    return job.then(
        "last_pass",
        compression.last_pass,
        data=pipeline.dataset("compression", follow_up.last_pass.corpus),
        training=follow_up.last_pass.training,
        tsm_learning_rate=job.arguments["guidance"].tsm_learning_rate,
    )


def _check_last_pass(pipeline: Pipeline, follow_up: FollowUp) -> None:
    """Refuse a last pass that would be validated or tested on other rows than its run."""
    if not follow_up.last_pass:
        return
    first = pipeline.dataset("compression", follow_up.corpus)
    last = pipeline.dataset("compression", follow_up.last_pass.corpus)
    if first.is_prepared and last.is_prepared and not _same_held_out_rows(first, last):
        needed = f"{last.name} to have the same validation and test rows"
        raise InputError(f"the last_pass of {first.name} needs {needed}")


def _same_held_out_rows(first: Dataset, second: Dataset) -> bool:
    return all(first[split][:] == second[split][:] for split in ("validation", "test"))


def _assign_record_folders(pipeline: Pipeline, name: str, task_jobs: list[Job]) -> list[Job]:
    """Set each job's `experiment`, which is the folder of its record, to the follow-up's name.

    Some jobs are the very same run as one of the task itself, or of an earlier follow-up. They get
    that earlier folder instead, so that no run has two records.
    """
    follow_up = settings_by_name(pipeline)[name]
    _check_last_pass(pipeline, follow_up)
    folder_of_key = _earlier_folders(pipeline, name)

    def with_folder(job: Job) -> Job:
        if job.experiment != follow_up.task:  # such as the TSM that a run starts from
            return job
        folder = folder_of_key.get(pipeline.store.key(job), name)
        return replace(job, experiment=folder, arguments=job.resolved(with_folder))

    return [with_folder(job) for job in task_jobs]


def _earlier_folders(pipeline: Pipeline, name: str) -> dict[str, str]:
    """Return, by a run's key, the first experiment before this follow-up that has that run."""
    follow_ups = settings_by_name(pipeline)
    follow_up = follow_ups[name]
    task_jobs = TASKS[follow_up.task].jobs(pipeline)
    # Another corpus may hold the same rows, but its records lie under its own name.
    same_corpus_jobs = [job for job in task_jobs if job.labels["corpus"] == follow_up.corpus]
    jobs_by_folder: dict[str, list[Job]] = {follow_up.task: same_corpus_jobs}
    for earlier_name, earlier in follow_ups.items():
        if earlier_name == name:
            break
        if (earlier.task, earlier.corpus) == (follow_up.task, follow_up.corpus):
            jobs_by_folder[earlier_name] = _task_jobs(pipeline, earlier)

    folder_of_key: dict[str, str] = {}
    for folder, folder_jobs in jobs_by_folder.items():
        for job in folder_jobs:
            folder_of_key.setdefault(pipeline.store.key(job), folder)
    return folder_of_key
