"""Letting an OpenAI-compatible server write what the patient means."""

import http.client
import json
import os
import re
from collections.abc import Sequence
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

from utterlab.errors import UsageError, UtterlabError
from utterlab.practice.case import Case
from utterlab.practice.conversation import Turn
from utterlab.practice.meaning import Meaning
from utterlab.simulation.text import split_sentences

KEY_VARIABLE = "UTTERLAB_LLM_KEY"

_TIMEOUT_SECONDS, _LARGEST_REPLY_BYTES = 30, 1 << 20
_REMEMBERED_TURNS, _MOST_WORDS = 10, 24


class LanguageModel:
    """Text goes to this address alone: through no proxy, and after no redirect."""

    def __init__(self, url: str, model: str | None = None) -> None:
        try:
            self._url, self._model = urlsplit(url), model
            if self._url.scheme not in ("http", "https") or not self._url.hostname or self._url.port == 0:
                raise ValueError(url)
        except ValueError:
            raise UsageError("--llm must be an address such as http://localhost:11434/v1") from None
        self.host = self._url.netloc.rpartition("@")[2]
        self._path = self._url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"

    def reply(self, case: Case, turns: Sequence[Turn], text: str, meaning: Meaning) -> str:
        try:
            self._model = self._model or self._call("models")["data"][0]["id"]
            body = {"model": self._model, "messages": _messages(case, turns, text, meaning), "max_tokens": 48}
            written = self._call("chat/completions", body | {"temperature": 0.2})["choices"][0]["message"]["content"]
            plain = re.sub(r"\*[^*]*\*|\([^)]*\)|[^A-Za-z0-9,.?!'’ -]", " ", written)
        except (OSError, http.client.HTTPException) as error:
            raise UtterlabError(f"The language model at {self.host} failed: {error}") from error
        except (ValueError, LookupError, TypeError) as error:
            raise UtterlabError(f"The language model at {self.host} gave no usable answer") from error
        # The yes or no comes from the case, so that it cannot change.
        plain = re.sub(r"(?i)^\W*(yes|no)\b\W*", "", plain) if meaning.yes is not None else plain
        words = " ".join(split_sentences(plain.strip())[:2]).split()[:_MOST_WORDS]
        return " ".join(words) if any(map(str.isalnum, "".join(words))) else meaning.answer

    def _call(self, path: str, body: object = None) -> Any:
        connect = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        key = os.environ.get(KEY_VARIABLE)
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        with closing(connect(self.host, timeout=_TIMEOUT_SECONDS)) as connection:
            connection.request(
                "POST" if body else "GET", f"{self._path}/{path}", json.dumps(body) if body else None, headers
            )
            if (response := connection.getresponse()).status != http.client.OK:
                raise OSError(f"it answered with status {response.status}")
            return json.loads(response.read(_LARGEST_REPLY_BYTES))


def _messages(case: Case, turns: Sequence[Turn], text: str, meaning: Meaning) -> list[dict[str, str]]:
    facts = " ".join(fact.answer for fact in case.known.values())
    hint = f' Your answer must say: "{meaning.answer}"' if meaning.topic else ""
    role = (
        f"You are {case.name}, a patient talking with a therapy student. This is all that is true of you: {facts} "
        f"Answer in the first person, in one short, plain sentence. Never contradict those facts.{hint}"
    )
    earlier = [turn for turn in turns if turn.move.text and turn.outcome != "misunderstood"][-_REMEMBERED_TURNS:]
    said = [pair for turn in earlier for pair in (("user", turn.move.text), ("assistant", turn.meant))]
    return [{"role": who, "content": what} for who, what in (("system", role), *said, ("user", text))]
