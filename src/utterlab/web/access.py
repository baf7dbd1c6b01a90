"""Who may see what is stored: a link's token works once, and gives the browser that opens it a key."""

import math
import secrets
from collections.abc import Callable
from threading import Lock
from time import monotonic

_GRACE_SECONDS = 20  # for the next page or another tab to say that it has the key


class Access:
    """`announce` shows the owner each new token, so that there is always one unused link in their terminal."""

    def __init__(self, announce: Callable[[str], None]) -> None:
        self.token = _secret()
        self._keys: dict[str, float] = {}  # each with the time when it ends
        self._announce = announce
        self._changing = Lock()

    def allows(self, given: str) -> bool:
        """Whether this is a browser's key, or the token that no browser has opened yet."""
        with self._changing:
            return _is_same(given, self.token) or self._is_key(given)

    def exchange(self, given: str) -> str:
        """The key for an allowed secret. A token is spent by this, since a browser's history now holds it."""
        with self._changing:
            if _is_same(given, self.token):
                given = _secret()
                self._renew_token()
            elif not self._is_key(given):
                return ""
            self._keys[given] = math.inf
            return given

    def leave(self, key: str) -> None:
        """A page has closed. Its key ends unless it is exchanged again soon, since a browser can bring a tab back."""
        with self._changing:
            if self._is_key(key):
                self._keys[key] = monotonic() + _GRACE_SECONDS

    def lock(self) -> None:
        """End every key and link so far."""
        with self._changing:
            self._keys = {}
            self._renew_token()

    def _is_key(self, given: str) -> bool:
        return any(_is_same(given, key) and monotonic() < end for key, end in self._keys.items())

    def _renew_token(self) -> None:
        self.token = _secret()
        self._announce(self.token)


def _secret() -> str:
    return secrets.token_urlsafe(24)


def _is_same(first: str, second: str) -> bool:
    return secrets.compare_digest(first.encode(), second.encode())
