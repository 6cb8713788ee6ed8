"""The study was trained on converted copies of its corpora. The official files differ a little."""

import gzip
import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, files
from ruamel.yaml import YAML
from toys import COMPRESSOR, WORDS, training, vectors

from gazenlp import InputError
from gazenlp.corpora.origins import Library
from gazenlp.corpora.sources import CORPORA_VARIABLE, SOURCES
from lib import study
from lib.pipeline import RETRAIN, Pipeline
from lib.preparation import Preparation
from lib.report.findings import Findings
from lib.tasks import multitask

RANDOM = np.random.default_rng(0)
SENTENCES = [[*RANDOM.choice(WORDS, 6).tolist(), "end."] for _ in range(60)]
GAZE = pd.DataFrame(
    (reader, f"1-{text}", place, word, 30 * len(word), 40 * len(word) + 10 * text)
    for reader in ("pp1", "pp2")
    for text, words in enumerate(SENTENCES[:10], start=1)
    for place, word in enumerate(words, start=1)
).set_axis(["reader", "text", "position", "word", "first_pass", "total"], axis=1)


def labels(words):
    return [int(len(word) > 3) for word in words]


def write_copies(folder, last_label=1):
    """Write the converted copies of GECO and of Google's corpus."""
    (folder / "gaze").mkdir(parents=True, exist_ok=True)
    (folder / "compression" / "google").mkdir(parents=True, exist_ok=True)
    same_bytes_each_time = {"method": "gzip", "mtime": 0}
    GAZE.to_csv(folder / "gaze" / "geco.csv.gz", index=False, compression=same_bytes_each_time)
    rows = []
    for words in SENTENCES:
        keep = [*labels(words[:-1]), last_label]
        rows.append({"tokens": " ".join(words), "keep": " ".join(map(str, keep))})
    path = folder / "compression" / "google" / "eval.tokens.tsv.gz"
    pd.DataFrame(rows).to_csv(path, sep="\t", index=False, compression=same_bytes_each_time)


def write_official_geco(folder):
    """Write GECO's workbook, in which a few times differ from the copy's."""
    headers = {
        "reader": "PP_NR",
        "position": "WORD_ID_WITHIN_TRIAL",
        "word": "WORD",
        "first_pass": "WORD_GAZE_DURATION",
        "total": "WORD_TOTAL_READING_TIME",
    }
    sheet = GAZE.assign(WORD_ID=GAZE["text"] + "-" + GAZE["position"].astype(str))
    sheet.loc[::9, "total"] += 25
    sheet = sheet.drop(columns="text").rename(columns=headers)
    sheet.to_excel(folder / "MonolingualReadingData.xlsx", index=False)


def write_official_google(folder):
    """Write Google's trees, in which every tenth sentence keeps all of its words."""
    records = []
    for number, words in enumerate(SENTENCES):
        keep = [1] * len(words) if number % 10 == 4 else labels(words)
        nodes = [{"word": [{"id": place, "form": word}]} for place, word in enumerate(words)]
        edges = [{"child_id": place} for place, is_kept in enumerate(keep) if is_kept]
        compression = {"text": "", "edge": edges}
        records.append({"source_tree": {"node": nodes}, "compression_untransformed": compression})
    text = "\n\n".join(json.dumps(record, indent=2) for record in records)
    (folder / "comp-data.eval.json.gz").write_bytes(gzip.compress(text.encode()))


def write_supertags(folder):
    """Write the Parallel Meaning Bank's file, which has only one edition."""
    path = folder / "supertags" / "pmb" / "dev.conll.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    blocks = ["".join(f"{word}\t_\t_\t_\tN{len(word)}\n" for word in words) for words in SENTENCES]
    path.write_bytes(gzip.compress("\n".join(blocks).encode(), mtime=0))


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Serve the official files at a local address, in place of their own."""
    (tmp_path / "served").mkdir()
    write_official_geco(tmp_path / "served")
    write_official_google(tmp_path / "served")
    monkeypatch.delenv(CORPORA_VARIABLE, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        for name in ("geco", "google_eval"):
            (file,) = SOURCES[name].files
            url = f"http://127.0.0.1:{server.server_port}/{file.name}"
            local_file = file.model_copy(update={"url": url, "checksum": None})
            source = SOURCES[name].model_copy(update={"files": [local_file]})
            monkeypatch.setitem(SOURCES, name, source)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield
        server.shutdown()


def open_pipeline(folder, **google):
    """Return a pipeline for Klerke et al.'s experiment, which publishes as a stage would."""
    yaml = YAML(typ="safe")
    params = yaml.load(ROOT / "pipelines" / "demo" / "params.yaml")
    params = {
        key: params[key] for key in ("sample", "vectors", "corpora", "ezreader", "evaluation")
    }
    params["compute"] = {"device": "cpu", "jobs": 1}
    params["corpora"] |= {
        "gaze": {"geco": {"source": "geco"}},
        "compression": {"google": google or {"source": "google_eval"}},
        "supertags": {"tags": {"source": "pmb_dev"}},
    }
    params["multitask"] = {
        "seeds": [0, 1],
        "conditions": ["baseline", "cascaded_first_pass"],
        "gaze": ["geco"],
        "supertags": "tags",
        "model": COMPRESSOR.model_dump(include={"hidden", "layers", "dropout"}),
        "training": training(epochs=1).model_dump(),
    }
    yaml.dump(params, folder / "params.yaml")
    pipeline = Pipeline(folder)
    pipeline.store.publishing = True
    return pipeline


def prepared_pipeline(folder, **google):
    """Return that pipeline, after preparing its corpora with made-up word vectors."""
    write_supertags(folder / "downloads")
    preparation = Preparation(open_pipeline(folder, **google))
    preparation.library = lambda: Library(folder, folder / "downloads")
    look_up = partial(vectors)
    look_up.checksums = {}
    preparation.vectors = {"wide": look_up, "narrow": look_up}
    for kind in ("gaze", "compression", "supertags"):
        preparation.prepare(kind)
    return preparation.pipeline


def findings_of(pipeline):
    return Findings(pipeline, multitask.experiment(pipeline))


def runs_to_train(pipeline):
    return len(pipeline.store.plan(multitask.jobs(pipeline)))


@pytest.fixture
def clone(tmp_path, served, monkeypatch):
    """A fresh clone of a study that was trained on the copies, and that study's table."""
    monkeypatch.setattr("lib.data.prepare.add_tags", lambda rows: None)  # it would load spaCy
    write_copies(tmp_path / "study" / "downloads")
    pipeline = prepared_pipeline(tmp_path / "study")
    table = findings_of(pipeline).metrics
    shutil.copytree(pipeline.results(), tmp_path / "clone" / "results")
    return tmp_path / "clone", table


def test_the_official_downloads_give_the_committed_tables(clone, tmp_path, capsys):
    folder, table = clone
    results_before = files(folder / "results")
    pipeline = prepared_pipeline(folder)
    for name in ("gaze/geco/train.jsonl", "compression/google/test.jsonl"):
        study_rows = (tmp_path / "study/data/prepared" / name).read_bytes()
        assert pipeline.data(name).read_bytes() != study_rows
    capsys.readouterr()
    findings = findings_of(pipeline)
    pd.testing.assert_frame_equal(findings.metrics, table)  # even those of `keep_all`
    assert files(folder / "results") == results_before
    assert not list(folder.glob("runs/*/model.json"))
    printed = capsys.readouterr().out
    assert "trained on the edition in dev.conll.gz, eval.tokens.tsv.gz, geco.csv.gz" in printed
    assert (
        "Another edition is here, in MonolingualReadingData.xlsx, comp-data.eval.json.gz" in printed
    )
    assert not any(run.has_recorded_edition() for run in findings.runs)


def test_no_corpus_is_needed_until_something_must_train(clone):
    folder, table = clone
    pipeline = open_pipeline(folder)
    pd.testing.assert_frame_equal(findings_of(pipeline).metrics, table)
    job = multitask.jobs(pipeline)[-1]
    with pytest.raises(InputError, match=r"has to be trained, but .* repro corpora` makes it"):
        pipeline.run([replace(job, arguments=job.arguments | {"seed": 9})])


def test_retraining_and_verifying_use_the_edition_at_hand(clone, monkeypatch, capsys):
    folder, table = clone
    pipeline = prepared_pipeline(folder)
    with pytest.raises(InputError, match="keep_all does NOT agree"):  # on its 12 test sentences
        study.verify(pipeline.store, multitask.jobs(pipeline)[:1])
    monkeypatch.setenv(RETRAIN, "1")
    retraining = open_pipeline(folder)
    runs = retraining.run(multitask.jobs(retraining))
    assert runs[-1].editions["gaze/geco"] == ["MonolingualReadingData.xlsx"]

    monkeypatch.delenv(RETRAIN)
    pipeline = open_pipeline(folder)
    findings = findings_of(pipeline)
    assert all(run.has_recorded_edition() for run in findings.runs)
    assert not findings.metrics.equals(table)
    study.verify(pipeline.store, multitask.jobs(pipeline))
    assert "agrees with its record" in capsys.readouterr().out


def test_an_own_file_other_settings_and_another_preparation_train_anew(clone, monkeypatch):
    folder, _ = clone
    assert runs_to_train(prepared_pipeline(folder)) == 0
    own_file = {
        "files": ["downloads/compression/google/comp-data.eval.json.gz"],
        "format": "google",
    }
    assert runs_to_train(prepared_pipeline(folder, **own_file)) == 5
    ranges = {"train": [0, 40], "validation": [40, 50], "test": [50, 60]}
    assert runs_to_train(prepared_pipeline(folder, source="google_eval", **ranges)) == 5
    with monkeypatch.context() as changed:
        changed.setattr("lib.data.prepare.add_tags", lambda rows: rows[0].update(tags=[]))
        assert runs_to_train(prepared_pipeline(folder)) == 2  # those that read gaze

    shutil.rmtree(folder / "downloads")
    write_copies(folder / "downloads", last_label=0)  # under the name of the study's copy
    assert runs_to_train(prepared_pipeline(folder)) == 5


def test_runs_of_two_editions_are_not_compared(clone):
    pipeline = prepared_pipeline(clone[0])
    pipeline.results("runs", "multitask", "google", "baseline-1.json").unlink()
    with pytest.raises(InputError, match="trained on two editions of compression/google"):
        findings_of(pipeline).compared()
