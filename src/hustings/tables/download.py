"""Fetching a URL within the limits of time and size."""

import math
import threading
import time
from concurrent.futures import Future

import requests

from hustings.errors import InputError
from hustings.tables import limits

BUSY = (429, 502, 503, 504)
# Seconds to wait before asking a busy server again.
PAUSES = (0.5, 2.0, 5.0)


def download(name: str, url: str, remedy: str) -> bytes:
    """The content at `url`. Messages call it `name`, and end with `remedy`.

    A socket's timeout starts again with each byte, so the work is done in a thread, which is
    given up when the time for the whole is over.
    """
    deadline = time.monotonic() + limits.DOWNLOAD_SECONDS
    content: Future[bytes] = Future()

    def fetch() -> None:
        try:
            content.set_result(_fetch(name, url, deadline))
        except Exception as error:
            content.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    try:
        return content.result(limits.DOWNLOAD_SECONDS)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        # The error itself repeats the address, with any password or key in it.
        raise InputError(f"{_failure(name, error)}. {remedy}") from None


def _fetch(name: str, url: str, deadline: float) -> bytes:
    pauses = iter(PAUSES)
    while True:
        with requests.get(
            url,
            headers={"User-Agent": "hustings"},
            stream=True,
            timeout=limits.DOWNLOAD_SECONDS,
            hooks={"response": _skip_body_of_redirect},
        ) as response:
            asked = response.headers.get("Retry-After", "")
            wait = max(next(pauses, math.inf), int(asked) if asked.isdecimal() else 0)
            if response.status_code not in BUSY or time.monotonic() + wait > deadline:
                return _content(name, response, deadline)
        time.sleep(wait)


def _skip_body_of_redirect(response: requests.Response, **_: object) -> None:
    """Or requests reads all of it, whatever its size."""
    if response.is_redirect:
        response.close()


def _content(name: str, response: requests.Response, deadline: float) -> bytes:
    response.raise_for_status()
    limits.check_size(name, int(response.headers.get("Content-Length") or 0))
    data = bytearray()
    for block in response.iter_content(1 << 16):
        data += block
        limits.check_size(name, len(data))
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(data)


def _failure(name: str, error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"{name} answered with status {error.response.status_code}"
    causes: dict[type | tuple[type, ...], str] = {
        (TimeoutError, requests.Timeout): f"no whole answer in {limits.DOWNLOAD_SECONDS:g} seconds",
        requests.exceptions.ChunkedEncodingError: "the answer was cut off",
        requests.exceptions.SSLError: "no secure connection, or a certificate that is not trusted",
        requests.ConnectionError: "no connection",
        requests.TooManyRedirects: "it redirects without end",
    }
    found = (cause for kind, cause in causes.items() if isinstance(error, kind))
    return f"Cannot fetch {name}: {next(found, 'the address or the answer is malformed')}"
