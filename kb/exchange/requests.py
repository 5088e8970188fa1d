"""Rate-limited requests to a web service."""

import time
import urllib.error
import urllib.request
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from typing import NamedTuple
from urllib.parse import urlsplit

import kb
from kb.errors import KbError

_MOST_BYTES = 16 << 20
_TIMEOUT = 30
_TRIES = 3
_LONGEST_WAIT = 60  # seconds


class Response(NamedTuple):
    """An HTTP response."""

    status: int
    body: bytes
    retry_after: str = ""


class UnavailableError(KbError):
    """The service cannot be reached, or has asked kb to stay away."""

    def __init__(self, message: str, help: str, *, asks_to_wait: bool = False) -> None:
        super().__init__(message, help)
        self.asks_to_wait = asks_to_wait


class Service:
    """A web service, and the time at which it may next be asked.

    `interval` is the least number of seconds between requests. `throttling` has the status codes by
    which the service says "try again later".
    """

    def __init__(self, address: str, interval: float, throttling: tuple[int, ...]) -> None:
        """Raise KbError if `address` is not an http or https URL."""
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https"):
            raise KbError(f"{address} is not an http or https address")
        self.address, self.host = address, parts.netloc
        self._interval, self._throttling = interval, throttling
        self._next_request_at = 0.0

    def get(self, rest: str, accept: str) -> Response:
        """Request the service's address followed by `rest`, and retry if it is throttled.

        Raise UnavailableError if the service cannot be reached, or keeps refusing.
        """
        for attempt in range(1, _TRIES + 1):
            time.sleep(max(0.0, self._next_request_at - time.monotonic()))
            answer = self._request(self.address + rest, accept)
            exceeds_rate = answer.body.startswith(b"Rate exceeded")
            is_throttled = answer.status in self._throttling or exceeds_rate
            wait = self._interval
            if is_throttled:
                asked = _seconds_to_wait(answer.retry_after)
                wait = max(wait, attempt if asked is None else asked)
            self._next_request_at = time.monotonic() + wait
            if not is_throttled:
                return answer
            if wait > _LONGEST_WAIT:
                break
        when = f"in {wait:,.0f} seconds" if answer.retry_after and wait > 1 else "later"
        raise UnavailableError(
            f"{self.host} is turning requests away (it answered {answer.status})",
            f"try again {when}",
            asks_to_wait=wait > _LONGEST_WAIT,
        )

    def _request(self, url: str, accept: str) -> Response:
        """Make one request. An HTTP error status is returned like any other response."""
        headers = {"Accept": accept, "User-Agent": f"kb/{kb.__version__}"}
        try:
            try:
                response = urllib.request.urlopen(
                    urllib.request.Request(url, headers=headers), timeout=_TIMEOUT
                )
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                retry_after = response.headers.get("Retry-After", "")
                return Response(response.status, response.read(_MOST_BYTES), retry_after)
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise UnavailableError(
                f"cannot reach {self.host}: {cause}", "go online, or add a BibTeX file"
            ) from None


def _seconds_to_wait(retry_after: str) -> float | None:
    """Return the wait that a Retry-After header asks for, or None if it is malformed.

    The header gives either a number of seconds or a date.
    """
    try:
        if retry_after.strip().isdecimal():
            return float(retry_after)
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
