import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hustings import datasets
from hustings.catalogue import files
from hustings.errors import InputError

CONTENT = b"race,dem,rep\nPA,48,47\n"
NAME = "polls/invented.csv"
ENTRY = files.PublicFile(
    "owner/repo", "abc", "data/x.csv", "Acme", "CC0", hashlib.sha256(CONTENT).hexdigest()
)


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A local stand-in for the public host, with a catalogue of one file."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests.append(self.path)
            self.send_response(self.server.status)
            self.end_headers()
            self.wfile.write(self.server.content)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.content = [], 200, CONTENT
        monkeypatch.setattr(files, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(files, "catalogue", lambda: {NAME: ENTRY})
        monkeypatch.delenv("HUSTINGS_DATA", raising=False)
        monkeypatch.setenv("HUSTINGS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once_and_announced_on_standard_error(server, capsys):
    assert datasets.path(NAME).read_bytes() == datasets.path(NAME).read_bytes() == CONTENT
    assert server.requests == ["/owner/repo/abc/data/x.csv"]
    out, err = capsys.readouterr()
    assert (out, err.count("Downloading")) == ("", 1)


def test_a_damaged_copy_in_the_cache_is_replaced(server):
    datasets.path(NAME).write_bytes(CONTENT[:5])
    assert datasets.path(NAME).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("status", "content", "cause"), [(200, b"other", "wrong checksum"), (404, b"", "status 404")]
)
def test_a_bad_download_is_refused_and_not_kept(server, tmp_path, status, content, cause):
    server.status, server.content = status, content
    with pytest.raises(InputError, match=f"{cause}.*HUSTINGS_DATA"):
        datasets.path(NAME)
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == []


def test_a_cache_that_cannot_be_made_is_an_input_error(server, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(InputError, match="Cannot download"):
        datasets.path(NAME)


def test_a_data_folder_is_checked_and_nothing_is_downloaded(server, tmp_path, monkeypatch):
    monkeypatch.setenv("HUSTINGS_DATA", str(tmp_path))
    with pytest.raises(InputError, match="unset HUSTINGS_DATA"):
        datasets.path(NAME)
    (tmp_path / "polls").mkdir()
    (tmp_path / NAME).write_bytes(b"edited")
    with pytest.raises(InputError, match="checksum differs"):
        datasets.path(NAME)
    (tmp_path / NAME).write_bytes(CONTENT)
    assert (datasets.path(NAME), server.requests) == (tmp_path / NAME, [])


def test_an_unknown_file_is_not_asked_for(server):
    with pytest.raises(InputError, match=f"Did you mean '{NAME}'"):
        datasets.path("../polls/invented.csv")
    assert server.requests == []


def test_every_location_is_pinned_to_a_commit():
    for entry in datasets.catalogue().values():
        assert re.fullmatch(r"https://[^/]+/[^/]+/[^/]+/[0-9a-f]{40}/\S+", entry.url)


def test_every_checksum_is_that_of_the_public_file(data_folder):
    for name in datasets.catalogue():
        assert datasets.path(name) == data_folder / name
