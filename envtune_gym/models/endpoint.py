"""A chat model behind an OpenAI-compatible endpoint."""

import json
import os
import re
import urllib.error
import urllib.request
from http.client import HTTPException
from time import sleep
from typing import Any

from envtune_gym.core.text import Message, clip
from envtune_gym.models.chat_models import ChatSettings, ContextFull, ModelFailed

MAX_RESPONSE_BYTES = 4_000_000
MAX_WAIT_SECONDS = 60.0
FIRST_WAIT_SECONDS = 1.0
_WORTH_RETRYING = (408, 409, 429)
_TOO_LONG = re.compile(r"context[ _](length|size|window)", re.IGNORECASE)  # servers have no common code for it


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Following one would hand the key to another address."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


class _Temporary(Exception):
    def __init__(self, reason: str, wait: float = 0.0) -> None:
        super().__init__(reason)
        self.wait = wait


def complete(settings: ChatSettings, messages: list[Message]) -> str:
    text = respond(settings, {"messages": messages}).get("content")
    return text if isinstance(text, str) else ""


def respond(settings: ChatSettings, chat: dict[str, Any]) -> dict[str, Any]:
    """The next message. Time-outs, rate limits and the server's own errors are tried again, ever slower."""
    attempt = 0
    while True:
        try:
            return _request(settings, chat)
        except _Temporary as error:
            if attempt == settings.retries:
                raise ModelFailed(f"{error}, after {attempt + 1} tries.") from None
            sleep(min(MAX_WAIT_SECONDS, max(error.wait, FIRST_WAIT_SECONDS * 2**attempt)))
            attempt += 1


def _request(settings: ChatSettings, chat: dict[str, Any]) -> dict[str, Any]:
    body = {
        "model": settings.model,
        **chat,
        "temperature": settings.temperature,
        "max_tokens": settings.max_tokens,
    }
    key = os.environ.get(settings.api_key_variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelFailed(f"${settings.api_key_variable} holds characters that no key has.")
    headers = {"Content-Type": "application/json", **({"Authorization": f"Bearer {key}"} if key else {})}
    url = f"{str(settings.url).rstrip('/')}/chat/completions"
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    try:
        with urllib.request.build_opener(_NoRedirects).open(request, timeout=settings.timeout) as response:
            choice = {**json.loads(response.read(MAX_RESPONSE_BYTES))["choices"][0]}
            if choice.get("error") or choice.get("finish_reason") == "error":  # as gateways report one
                raise _Temporary(f"{url} reported an error in place of a reply")
            return {**choice["message"]}
    except urllib.error.HTTPError as error:
        raise _refusal(error, url, key) from None
    except (OSError, HTTPException) as error:
        raise _Temporary(f"No response from {url} ({getattr(error, 'reason', error)})") from None
    except (ValueError, LookupError, TypeError):
        raise _Temporary(f"What {url} sent is not a chat completion") from None


def _refusal(error: urllib.error.HTTPError, url: str, key: str) -> Exception:
    try:
        with error:
            detail = error.read(10_000).decode(errors="replace")
    except (OSError, HTTPException):
        detail = ""
    # Some servers quote the key that they refuse.
    reason = f"{url} gave HTTP {error.code} ({clip(detail.replace(key, '[key]') if key else detail)})"
    if error.code == 400 and _TOO_LONG.search(detail):
        return ContextFull(f"{reason}. The conversation is too long for this model.")
    if error.code < 500 and error.code not in _WORTH_RETRYING:
        return ModelFailed(f"{reason}. Check the URL, the model's name and the key.")
    wait = error.headers.get("Retry-After", "")
    return _Temporary(reason, float(wait) if wait.isdecimal() else 0.0)
