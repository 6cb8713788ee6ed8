"""Downloads, against a server on this machine, and the splits of what was downloaded."""

import hashlib
import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import chain, combinations

import pytest
from helpers import ROOT

from gazenlp import InputError
from gazenlp.corpora.origins import Library
from gazenlp.corpora.sources import LOCAL, SOURCES, Download, Found, MissingCorpusError, Source
from gazenlp.corpora.splits import content
from gazenlp.text.sentences import split_sentences, split_words
from lib.data.news import read_articles
from lib.data.prepare import read_corpus
from lib.data.settings import Corpus
from lib.pipeline import Pipeline

BODY = ("tokens,keep\n" + "".join(f"word {n},1 0\n" for n in range(20))).encode()
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        busy = self.path == "/busy" or (self.path == "/flaky" and self.server.requests < 3)
        self.send_response(503 if busy else 404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        bodies = {"/cut": BODY[:30], "/wrong": BODY.upper(), "/page": b"<html>".ljust(len(BODY))}
        self.wfile.write(bodies.get(self.path, BODY))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv(LOCAL, raising=False)
    monkeypatch.setattr("gazenlp.corpora.sources.RETRY_WAITS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(server, tmp_path, monkeypatch):
    def fetch(path, checksum=f"sha256:{SHA256}"):
        url = f"http://127.0.0.1:{server.server_port}/{path}"
        file = Download(name="toy.csv", url=url, checksum=checksum, bytes=None)
        about = {"title": "Toy", "licence": "", "citation": "", "folder": "toys"}
        monkeypatch.setitem(SOURCES, "toy", Source(**about, format="table", files=[file]))
        library = Library(tmp_path, tmp_path / "downloads")
        read_corpus("compression", "mine", Corpus(source="toy"), library, Counter())
        return library.checksums

    return fetch


def test_a_corpus_is_downloaded_once_and_recorded_by_checksum(fetch, server):
    assert fetch("whole") == fetch("whole") == {"toy.csv": SHA256}
    assert server.requests == 1


def test_a_download_is_tried_again(fetch, server):
    assert fetch("flaky") == {"toy.csv": SHA256} and server.requests == 3


@pytest.mark.parametrize(
    ("path", "checksum", "cause", "tries"),
    [
        ("gone", None, "HTTP 404 Not Found", 1),
        ("busy", None, "HTTP 503 Service Unavailable", 3),
        ("cut", None, "the connection broke", 3),
        ("page", None, "a web page", 3),
        ("wrong", f"sha256:{SHA256}", "checksum is wrong", 3),
    ],
)
def test_a_bad_download_is_not_kept(fetch, server, tmp_path, path, checksum, cause, tries):
    remedy = rf"Get Toy from http\S+/{path} and put it in \S+toys as toy"
    with pytest.raises(MissingCorpusError, match=rf"mine: the download .*{cause}.* {remedy}"):
        fetch(path, checksum)
    assert server.requests == tries
    assert not list((tmp_path / "downloads").rglob("*.csv"))
    assert fetch("whole") == {"toy.csv": SHA256}


def test_a_damaged_file_is_refused_and_left_alone(fetch, write):
    path = write("downloads/toys/toy.csv", BODY[:-9])
    with pytest.raises(InputError, match=r"toy\.csv: it is damaged.* Get Toy"):
        fetch("whole")
    assert path.read_bytes() == BODY[:-9]


def test_a_local_folder_replaces_downloads(fetch, server, write, monkeypatch, tmp_path):
    monkeypatch.setenv(LOCAL, str(tmp_path / "local"))
    with pytest.raises(InputError, match=r"it is missing\. Get Toy .*local/toys"):
        fetch("whole")
    write("local/toys/toy.csv", BODY)
    assert fetch("whole") == {"toy.csv": SHA256} and server.requests == 0


def test_a_library_lists_the_files_that_it_found_and_missed(fetch, write, tmp_path):
    library, own = Library(tmp_path, tmp_path), write("a.csv", BODY)
    read_corpus("compression", "a", Corpus(files=["a.*"]), library, Counter())
    for missing in Corpus(files=["b.csv"]), Corpus(source="zuco"):
        with pytest.raises(InputError):
            read_corpus("gaze", "b", missing, library, Counter())
    assert library.paths == [own, tmp_path / "b.csv", tmp_path / "gaze" / "zuco.csv.gz"]


def split(write, body=BODY, **ranges):
    folder, left_out = write("a.csv", body).parent, Counter()
    corpus = Corpus(files=["a.csv"], **ranges)
    splits, _ = read_corpus("compression", "a", corpus, Library(folder, folder), left_out)
    return {
        name: [int(row["tokens"][1]) for row in rows] for name, rows in splits.items()
    }, left_out


def test_the_default_split(write):
    splits, _ = split(write)
    assert splits["test"] == [4, 9, 14, 19] and splits["validation"] == [3, 13]
    assert len(splits["train"]) == 14


def test_a_row_in_two_splits_leaves_training_and_is_counted(write):
    splits, left_out = split(write, BODY + b"WORD 4,1 1\n")
    assert 4 not in splits["train"] and 4 in splits["test"] and left_out.total() == 1


@pytest.mark.parametrize(("test", "cause"), [([5, 20], "overlap"), ([10, 30], "has 20 rows")])
def test_bad_ranges(write, test, cause):
    with pytest.raises(InputError, match=cause):
        split(write, train=[0, 10], test=test)


def digest(rows):
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:12]


# Trained runs are kept by the bytes of their data: whatever changes a checksum here retrains them.
@pytest.mark.parametrize(
    ("kind", "name", "pinned"),
    [
        ("gaze", "provo", "e42b90ea5460"),
        ("gaze", "geco", "7a8b4703af14"),
        ("gaze", "ucl", "3a4c646795e1"),
        ("gaze", "zuco", "c5bcfdbf5c8a"),
        ("compression", "google", "7858bc9d532a"),
        ("compression", "broadcast_1", "458b98953d04"),
        ("compression", "broadcast_2", "c5e88bf39c30"),
        ("compression", "broadcast_3", "6bc52d0bf341"),
        ("paraphrase", "quora_50k", "9efdf1fe5b8b"),
        ("supertags", "pmb", "56cce122644a"),
    ],
)
def test_the_studys_rows_are_as_pinned_and_none_is_in_two_splits(
    real, corpora, monkeypatch, kind, name, pinned
):
    monkeypatch.setenv(LOCAL, str(corpora))
    corpus = getattr(Pipeline().params.corpora, kind)[name]
    source, library = SOURCES[corpus.origins[0].source], Library(ROOT)
    stand_in = real(f"{source.folder}/{source.stand_in.names[0]}")
    splits, _ = read_corpus(kind, name, corpus, library, Counter())
    keys = [
        {content(r) for r in rows} | {r.get("document") for r in rows} for rows in splits.values()
    ]
    assert all(splits[split] for split in corpus.parts or splits)
    assert all(first & second <= {None} for first, second in combinations(keys, 2))
    if stand_in.name in library.checksums:  # the official files give other gaze and labels
        assert digest(splits) == pinned


def test_the_studys_news_sentences_are_as_pinned(real):
    found = Found([real("news/cnn_dailymail/validation_first1000.csv.gz")], "articles", "utf-8")
    paragraphs = chain.from_iterable(read_articles(found))
    assert (
        digest([s for p in paragraphs for s in split_sentences(split_words(p))]) == "fb527b205c80"
    )
