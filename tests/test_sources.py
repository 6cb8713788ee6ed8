"""Downloads, against a server on this machine, and the splits of what was downloaded."""

import hashlib
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import combinations

import pytest
from conftest import ROOT

from lib import InputError
from lib.corpora.origins import Library
from lib.corpora.prepare import content, read_corpus
from lib.corpora.settings import Corpus
from lib.corpora.sources import LOCAL, SOURCES, Download, Source
from lib.data.settings import read_settings
from lib.params import Params

BODY = ("tokens,keep\n" + "".join(f"word {n},1 0\n" for n in range(20))).encode()
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write({"/cut": BODY[:30], "/wrong": BODY.upper()}.get(self.path, BODY))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv(LOCAL, raising=False)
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


@pytest.mark.parametrize(
    ("path", "checksum"), [("cut", None), ("gone", None), ("wrong", f"sha256:{SHA256}")]
)
def test_a_bad_download_is_not_kept(fetch, tmp_path, path, checksum):
    remedy = (
        rf"corpus mine: the download .* Get Toy from http\S+/{path} and put it in \S+toys as toy"
    )
    with pytest.raises(InputError, match=remedy):
        fetch(path, checksum)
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


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("gaze", "provo"),
        ("gaze", "geco"),
        ("compression", "google"),
        ("compression", "broadcast_1"),
        ("paraphrase", "quora_50k"),
    ],
)
def test_no_text_document_or_pair_of_the_study_is_in_two_splits(corpora, monkeypatch, kind, name):
    monkeypatch.setenv(LOCAL, str(corpora))
    corpus = getattr(read_settings(ROOT / "params.yaml", Params).corpora, kind)[name]
    splits, _ = read_corpus(kind, name, corpus, Library(ROOT, corpora), Counter())
    keys = [
        {content(r) for r in rows} | {r.get("document") for r in rows} for rows in splits.values()
    ]
    assert all(splits.values())
    assert all(first & second <= {None} for first, second in combinations(keys, 2))
