import gzip
import http.server
import io
import threading
import time

import openpyxl
import pandas as pd
import pytest

from hustings.errors import InputError
from hustings.tables import download, limits, read_frame

CSV = b"a,b\n" + b"1,2\n" * 5000


@pytest.mark.parametrize(
    ("limit", "value", "content", "message"),
    [
        ("MAX_BYTES", 10_000, CSV, "larger than the limit of 0.01 MB"),
        ("MAX_BYTES", 10_000, gzip.compress(CSV), "when unpacked"),
        ("MAX_ROWS", 100, CSV, "limit of 100 rows"),
        ("MAX_CELLS", 100, CSV, "limit of 100 cells"),
        ("MAX_COLUMNS", 500, b"a," * 600 + b"\n" + b"1," * 600, "limit of 500 columns"),
        ("MAX_COLUMNS", 500, CSV + b"1," * 600, "limit of 500 columns"),
        ("MAX_COLUMNS", 500, b"<table><tr>" + b"<td colspan=99>" * 9, "limit of 500 columns"),
        ("MAX_COLUMNS", 500, b"a b\n" * 50 + b"1 " * 600, "limit of 500 columns"),
        ("MAX_ROWS", 100, b"a b\n" * 200, "limit of 100 rows"),
        ("MAX_ROWS", 100, b"<table>" + b"<tr></tr>" * 200, "limit of 100 rows"),
        ("MAX_CELLS", 100, b"<table><tr><td colspan=60></table>" * 2, "limit of 100 cells"),
        ("MAX_BYTES", 1000, b"<table><tr><td colspan=60>" + b"x" * 60, "when unpacked"),
        ("MAX_JSON_OBJECTS", 100, b"[" + b"[]," * 200, "limit of 100 objects and lists"),
        ("MAX_TABLES", 3, b"<table></table>" * 4, "limit of 3 tables"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(monkeypatch, limit, value, content, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        read_frame(io.BytesIO(content))


def test_a_workbook_is_measured_unpacked(monkeypatch, tmp_path):
    pd.DataFrame({"a": ["x" * 1000] * 200}).to_excel(tmp_path / "book.xlsx")
    monkeypatch.setattr(limits, "MAX_BYTES", (tmp_path / "book.xlsx").stat().st_size + 1)
    with pytest.raises(InputError, match="when unpacked"):
        read_frame(tmp_path / "book.xlsx")


def test_a_workbook_with_one_far_cell_is_refused_before_it_is_laid_out(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["SF1048576"] = 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="limit of 50,000,000 cells"):
        read_frame(tmp_path / "book.xlsx")


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.asked.append(self.path)
        busy = path == "/down" or (path == "/busy" and len(self.server.asked) < 3)
        self.send_response(503 if busy else {"/missing": 404, "/moved": 302}.get(path, 200))
        self.send_header("Location", "/data.csv")
        if path == "/cut":
            self.send_header("Content-Length", str(2 * len(CSV)))
        if path == "/packed":
            self.send_header("Content-Encoding", "gzip")
        try:
            self.flush_headers()
            for _ in range(40 if path == "/slow-headers" else 0):
                self.wfile.write(b"X: y\r\n")
                time.sleep(0.05)
            self.end_headers()
            for _ in range(40 if path in ("/slow", "/moved") else 0):
                self.wfile.write(b"a")
                time.sleep(0.05)
            self.wfile.write(gzip.compress(CSV) if path == "/packed" else CSV)
        except OSError:
            pass  # The client has given up, as it should.

    def log_message(self, *arguments):
        pass


@pytest.fixture
def asked():
    return []


@pytest.fixture
def server(monkeypatch, asked):
    monkeypatch.setattr(download, "PAUSES", (0.01, 0.01, 0.01))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = asked
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_url(server):
    assert read_frame(f"{server}/data.csv").shape == (5000, 2)


def test_a_failed_download_does_not_show_the_query(server):
    with pytest.raises(InputError, match="/missing answered with status 404"):
        read_frame(f"{server}/missing?key=secret")


def test_a_download_cut_short_is_not_read(server):
    with pytest.raises(InputError, match="cut off"):
        read_frame(f"{server}/cut")


@pytest.mark.parametrize("path", ["/slow", "/slow-headers"])
def test_a_download_that_trickles_times_out(server, monkeypatch, path):
    monkeypatch.setattr(limits, "DOWNLOAD_SECONDS", 0.2)
    with pytest.raises(InputError, match=r"no whole answer in 0\.2 seconds"):
        read_frame(server + path)


def test_the_body_of_a_redirect_is_not_waited_for(server, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_SECONDS", 1.9)
    assert read_frame(f"{server}/moved").shape == (5000, 2)


@pytest.mark.parametrize("path", ["/mes données.csv?q=a b", "/mes%20donn%C3%A9es.csv?q=a%20b"])
def test_an_address_is_escaped_once(server, asked, path):
    assert read_frame(server + path).shape == (5000, 2)
    assert asked == ["/mes%20donn%C3%A9es.csv?q=a%20b"]


def test_a_busy_server_is_asked_again_but_not_for_ever(server, asked):
    assert (read_frame(f"{server}/busy").shape, len(asked)) == ((5000, 2), 3)
    with pytest.raises(InputError, match="status 503"):
        read_frame(f"{server}/down")
    assert asked.count("/down") == 4


@pytest.mark.parametrize("path", ["/data.csv", "/cut", "/packed"])
def test_a_download_keeps_to_the_size_limit(server, monkeypatch, path):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="larger than the limit"):
        read_frame(server + path)
