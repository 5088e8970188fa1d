"""Asking a web service, no faster than it allows."""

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


class Answer(NamedTuple):
    status: int
    body: bytes
    retry_after: str = ""


class UnavailableError(KbError):
    """The service cannot be reached, or has asked kb to stay away."""

    def __init__(self, message: str, help: str, *, asks_to_wait: bool = False) -> None:
        super().__init__(message, help)
        self.asks_to_wait = asks_to_wait


class Service:
    def __init__(self, address: str, interval: float, throttling: tuple[int, ...]) -> None:
        """`interval` is the least time between requests. `throttling` has the codes for "later"."""
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https"):
            raise KbError(f"{address} is not an http or https address")
        self.address, self.host = address, parts.netloc
        self._interval, self._throttling = interval, throttling
        self._next_turn = 0.0

    def get(self, rest: str, accept: str) -> Answer:
        """`rest` follows the service's address."""
        for attempt in range(1, _TRIES + 1):
            time.sleep(max(0.0, self._next_turn - time.monotonic()))
            answer = self._ask(self.address + rest, accept)
            is_throttled = answer.status in self._throttling or answer.body.startswith(
                b"Rate exceeded"
            )
            wait = self._interval
            if is_throttled:
                asked = _seconds(answer.retry_after)
                wait = max(wait, attempt if asked is None else asked)
            self._next_turn = time.monotonic() + wait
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

    def _ask(self, url: str, accept: str) -> Answer:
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
                return Answer(response.status, response.read(_MOST_BYTES), retry_after)
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise UnavailableError(
                f"cannot reach {self.host}: {cause}", "go online, or add a BibTeX file"
            ) from None


def _seconds(retry_after: str) -> float | None:
    """The header gives either a number of seconds or a date."""
    try:
        if retry_after.strip().isdecimal():
            return float(retry_after)
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
