"""Finding a corpus's files, and downloading them from a server that the test starts."""

import hashlib
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gazenlp import InputError
from gazenlp.corpora.origins import Library
from gazenlp.corpora.sources import CORPORA_VARIABLE, SOURCES, Download, MissingCorpusError, Source
from lib.data.prepare import read_corpus
from lib.data.settings import Corpus

BODY = ("tokens,keep\n" + "".join(f"word {n},1 0\n" for n in range(20))).encode()
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """Serves BODY, unless the path names a way to fail."""

    def status(self):
        if self.path == "/gone":
            return 404
        if self.path == "/busy" or (self.path == "/flaky" and self.server.requests < 3):
            return 503
        return 200

    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.status())
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        bodies = {"/cut": BODY[:30], "/wrong": BODY.upper(), "/page": b"<html>".ljust(len(BODY))}
        self.wfile.write(bodies.get(self.path, BODY))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv(CORPORA_VARIABLE, raising=False)
    monkeypatch.setattr("gazenlp.corpora.sources.RETRY_WAITS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(server, tmp_path, monkeypatch):
    """Read a source whose one file is at this path of the server, and return its checksums."""

    def fetch(path, checksum=f"sha256:{SHA256}"):
        url = f"http://127.0.0.1:{server.server_port}/{path}"
        file = Download(name="toy.csv", url=url, checksum=checksum, bytes=None)
        source = Source(
            title="Toy", licence="", citation="", folder="toys", format="table", files=[file]
        )
        monkeypatch.setitem(SOURCES, "toy", source)
        library = Library(tmp_path, tmp_path / "downloads")
        read_corpus("compression", "mine", Corpus(source="toy"), library, Counter())
        return library.checksums

    return fetch


def test_a_corpus_is_downloaded_once_and_recorded_by_checksum(fetch, server):
    assert fetch("whole") == fetch("whole") == {"toy.csv": SHA256}
    assert server.requests == 1


def test_a_download_is_tried_again(fetch, server):
    assert fetch("flaky") == {"toy.csv": SHA256}
    assert server.requests == 3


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
    advice = rf"Get Toy from http\S+/{path} and put it in \S+toys as toy"
    with pytest.raises(MissingCorpusError, match=rf"mine: the download .*{cause}.* {advice}"):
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
    monkeypatch.setenv(CORPORA_VARIABLE, str(tmp_path / "local"))
    with pytest.raises(InputError, match=r"it is missing\. Get Toy .*local/toys"):
        fetch("whole")
    write("local/toys/toy.csv", BODY)
    assert fetch("whole") == {"toy.csv": SHA256}
    assert server.requests == 0


def test_a_library_lists_the_files_that_it_found_and_missed(fetch, write, tmp_path):
    library = Library(tmp_path, tmp_path)
    present_file = write("a.csv", BODY)
    read_corpus("compression", "a", Corpus(files=["a.*"]), library, Counter())
    for missing in Corpus(files=["b.csv"]), Corpus(source="zuco"):
        with pytest.raises(InputError):
            read_corpus("gaze", "b", missing, library, Counter())
    assert library.paths == [present_file, tmp_path / "b.csv", tmp_path / "gaze" / "zuco.csv.gz"]
