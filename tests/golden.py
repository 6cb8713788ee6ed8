"""What each training function gives on toy data. golden.json has it for each version.

A change of these numbers needs a new `@version` on the function, or kept runs would be taken for
its work. Then `python tests/golden.py` adds the new version's. It never replaces a number.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import toys
from toys import do, reading_time_job, tagger_job, task_job, toy_dataset, training, tsm_job, vectors

from gazenlp.predict.batches import p_keep_and_attention
from gazenlp.predict.rules import guided
from gazenlp.weights.checkpoint import load_checkpoint
from gazenlp.weights.networks import load_compressor
from lib.data.datasets import write_dataset
from lib.extensions import audit, dose, reading_time, reliance, scan_paths, sentiment
from lib.tasks import adaptation, compression, guidance, multitask, paraphrase, saliency, tagging
from lib.training.jobs import Job

FILE = Path(__file__).with_suffix(".json")


def cases(folder):
    """Each job by its name. Later ones start from the checkpoints of earlier ones."""
    data = toy_dataset(folder / "data", train=48)
    tsm = do(tsm_job(data), folder / "tsm")[1]
    found = {"pretrain": tsm_job(data), "finetune": tsm_job(data, seed=1, start=tsm)}
    for task in ("compression", "paraphrase"):
        for name, condition in guidance.CONDITIONS.items():
            if task == "paraphrase" and name in guidance.COMPRESSION_ONLY:
                continue
            start = tsm if condition.tsm in ("gaze", "other task") else None
            found[f"{task} {name}"] = task_job(task, data, name, start)
        backbone = toys.toy_backbone(folder / f"backbone for {task}", task)
        found[f"adapter for {task}"] = toys.adapter_job(task, data, backbone, learning_rate=0.003)
    found["the paper's paraphraser"] = toys.paper_paraphraser_job(data)
    found |= {f"dose on {reading}": toys.dose_job(data, reading, 0.2) for reading in dose.VARIANTS}
    found["few shots"] = toys.few_shot_job(data, folder / "backbone for compression", "length")
    stored = FILE.with_name("formats") / "1" / "paraphraser.safetensors"
    split = {"start": stored, "data": data, "split": "test", "beam": 2}
    found["decoding a stored model"] = Job(paraphrase.paraphrase_split, split)
    found["scoring"] = Job(saliency.score_tsm, {"start": tsm, "corpora": [data]})
    found["one sentence"] = Job(adaptation.weigh_sentence, {"start": tsm, "data": data})
    trained = do(found["compression ours"], folder / "compressor")[1]
    last = {"start": trained, "data": data, "training": training(), "tsm_learning_rate": 0.01}
    follower, random_labels = toys.hint_follower(folder / "hint follower")
    found["reliance"] = Job(reliance.replace_saliency, {"start": follower, "data": random_labels})
    found["last pass"] = Job(compression.last_pass, last)
    found |= {f"tagger {name}": tagger_job(data, name) for name in multitask.CONDITIONS}
    rows = [("test", row | {"positive": int("cat" in row["tokens"])}) for row in data["train"]]
    rows = [(split, row | {"leans_positive": row["keep"]}) for split, row in rows]
    shared = {
        "data": write_dataset(folder / "texts", rows, {"wide": vectors}, {}),
        "folds": 2,
        "seed": 0,
    }
    for name, condition in sentiment.CONDITIONS.items():
        own = {"guidance": toys.guidance(condition), "start": tsm if condition.tsm else None}
        found[f"sentiment {name}"] = Job(sentiment.cross_validate, shared | own)
    found |= scan_path_cases(folder)
    return found | baseline_cases(data) | reading_time_cases(folder) | audit_cases(data, folder)


def scan_path_cases(folder):
    """Four readers, who take every first, second, third or fourth word."""
    rows = []
    for split, sentence in zip(
        ("train", "validation", "test"),
        ("The remarkable cat sat on a mat.", "Nobody saw it go home.", "It was raining heavily."),
        strict=True,
    ):
        words = sentence.split()
        seen = [(r, n, 150 + 9 * r + n) for r in range(4) for n in range(0, len(words), r + 1)]
        table = dict(zip(("reader", "position", "duration"), zip(*seen, strict=True), strict=True))
        rows.append((split, {"tokens": words, "fixations": table}))
    corpora = [write_dataset(folder / "paths", rows, {"wide": vectors}, {})]
    shared = {"corpora": corpora}
    grid = {"trials": [3], "steps": [3]}
    return {
        "learned reader": Job(scan_paths.train_reader, shared | {"tested": corpora, "steps": 3}),
        "scarce paths": Job(scan_paths.pretrain_reader, shared | {"grid": grid, "seed": 0}),
    }


def audit_cases(data, folder):
    """These also notice a change in the shipped reading-time model or learned reader."""
    tagged = [
        (split, row | {"labels": [str((n + len(t)) % 2) for n, t in enumerate(row["tokens"])]})
        for split in ("train", "validation", "test")
        for row in data[split]
    ]
    encoder = str(folder / "backbone for compression")
    shared = {"design": audit.Design(encoder=encoder, seeds=1, train_size=48, steps=1)}
    shared["data"] = write_dataset(folder / "tagged", tagged, {"wide": vectors}, {})
    return {f"audit by {way}": Job(audit.audit_way, shared | {"way": way}) for way in audit.WAYS}


def baseline_cases(data):
    found = {"keep all": Job(tagging.keep_all, {"data": data, "folds": None})}
    found["copy"] = Job(paraphrase.copy_source, {"data": data})
    for name in saliency.BASELINES:
        arguments = {"name": name, "corpora": [data], "training_data": [(data, 1)]}
        found[f"baseline {name}"] = Job(saliency.score_baseline, arguments)
    return found


def reading_time_cases(folder):
    job = reading_time_job(folder / "features")
    ((data, *_),), (_, trained) = job.arguments["corpora"], do(job, folder / "ensemble")
    scoring = {"start": trained, "data": data, "splits": ["test"], "surprisal": []}
    model = {"data": data, "language_model": str(toys.toy_backbone(folder / "lm", "surprisal"))}
    return {
        "reading time": job,
        "reading time scored": Job(reading_time.score_reading_time, scoring),
        "surprisal": Job(reading_time.word_surprisal, model),
    }


def numbers(name, job, folder):
    """The losses, test scores and weights of words, each under a key that has the version."""
    result = do(job, folder / name)[0]
    found = {
        "": [epoch["loss"] for epoch in result.get("history", [])[1:]],
        ", scores": list(result.get("scores", {}).values()),
        ", weights": result.get("weights", []),
    }
    if "sentences" in result:
        found[", sentences"] = result["sentences"].select_dtypes("number").sum().tolist()
    if "as_tsm" in result:
        found[", as a TSM"] = list(result["as_tsm"].values())
    if name == "surprisal":
        nats, _ = load_checkpoint(folder / name / "model.safetensors", "surprisal")
        found[", nats"] = nats["test"][:12].tolist()
    if name.startswith("compression") and "example" in result:
        # The losses barely depend on u, so also take how far the attention is from uniform.
        found[", unevenness"] = [unevenness(folder / name, job)]
    key = f"{job.function.__name__} {job.function.version}: {name}"
    return {key + part: values for part, values in found.items() if values}


def unevenness(folder, job):
    model, settings = load_compressor(folder / "model.safetensors")
    data = job.arguments["data"]
    examples = guided(data["test"], data.vectors(), model.guide, settings)
    return float(sum(weights.std() for _, weights in p_keep_and_attention(model, examples)))


if __name__ == "__main__":
    torch.set_num_threads(1)
    recorded = json.loads(FILE.read_text()) if FILE.exists() else {}
    with TemporaryDirectory() as scratch:
        for name, job in cases(Path(scratch)).items():
            for key, values in numbers(name, job, Path(scratch)).items():
                recorded.setdefault(key, [float(f"{value:.6g}") for value in values])
    lines = (f" {json.dumps(key)}: {json.dumps(recorded[key])}" for key in sorted(recorded))
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
