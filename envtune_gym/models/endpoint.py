"""A chat model behind an OpenAI-compatible endpoint, asked through the official client."""

import os
import re
from functools import lru_cache
from time import sleep
from typing import Any, NamedTuple

import openai

from envtune_gym.core.text import Message, clip, content_of
from envtune_gym.errors import warn_once
from envtune_gym.models.chat_models import ChatSettings, ContextFull, ModelFailed

MAX_WAIT_SECONDS = 60.0
# Servers have no common error code for a full context.
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input|request) (is )?too (long|large)(?! for .* per min)"
    r"|maximum (model|prompt|sequence) length|max_model_len|input token count|tokens? limit exceeded"
    r"|`inputs` tokens|too many (input )?tokens(?!,? (per|please wait))",
    re.IGNORECASE,
)
_REPLY_LIMIT = re.compile(r"max_(completion_|new_)?tokens|in the completion|for the completion|output tokens")
_LIMIT_KEYS = ("max_tokens", "max_completion_tokens")


class Completion(NamedTuple):
    """A server's reply.

    Attributes:
        message: As the server sent it, with any fields of its own.
        cut: It stopped at the limit of tokens.
        prompt_tokens: With `reply_tokens`, the server's own count; 0 if it gave none.
    """

    message: dict[str, Any]
    cut: bool = False
    prompt_tokens: int = 0
    reply_tokens: int = 0


class _Server(NamedTuple):
    """A client, and the request fields that its server has refused."""

    client: openai.OpenAI
    refused: set[str]


class _NoCompletion(Exception):
    """A response with a success status and no completion in it, which the client itself does not retry."""


def complete(settings: ChatSettings, messages: list[Message]) -> str:
    completion = respond(settings, {"messages": messages})
    if completion.cut:
        warn_once(f"A reply of {settings.model} was cut at {settings.max_tokens} tokens. Raise its max_tokens.")
    return content_of(completion.message)


def respond(settings: ChatSettings, chat: dict[str, Any]) -> Completion:
    """Request the next message. Time-outs, rate limits and server errors are retried with backoff."""
    key = os.environ.get(settings.api_key_variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelFailed(f"${settings.api_key_variable} holds characters that no key has.")
    server, url = _connect(str(settings.url), settings.model, key, os.getpid()), settings.url
    tries, limited = 0, True
    while True:
        fields = _fields(settings, server.refused, limited)
        try:
            return _request(server.client, settings, chat, fields)
        except _NoCompletion as error:
            if tries == settings.retries:
                raise ModelFailed(f"{url} {error}, after {tries + 1} tries.") from None
            sleep(min(MAX_WAIT_SECONDS, 2**tries))
            tries += 1
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            raise ModelFailed(
                f"No response from {url} ({cause}), after {settings.retries + 1} tries."
            ) from None
        except openai.APIStatusError as error:
            # Some servers quote the key that they refuse.
            detail = error.response.text.replace(key, "[key]") if key else error.response.text
            status = error.status_code
            reason = f"{url} gave HTTP {status} ({clip(detail)})"
            if status in (400, 413, 422, 500) and _TOO_LONG.search(detail):
                if not (limited and _REPLY_LIMIT.search(detail)):
                    raise ContextFull(f"{reason}. The conversation is too long for this model.") from None
                limited = False  # the prompt may fit without room for the longest reply, as vLLM demands
            elif status in (400, 422) and (field := _refused_field(detail, fields)):
                server.refused.add(field)
                if field == "temperature":
                    warn_once(f"{settings.model} takes no temperature, so it samples at its server's own.")
            elif status >= 500 or status in (408, 409, 429):
                raise ModelFailed(f"{reason}, after {settings.retries + 1} tries.") from None
            else:
                raise ModelFailed(f"{reason}. Check the URL, the model's name and the key.") from None


@lru_cache(maxsize=16)
def _connect(url: str, model: str, key: str, process: int) -> _Server:
    """One for each process, since a forked one must not share its parent's connections."""
    # Following a redirect would send the conversation to another address.
    http = openai.DefaultHttpxClient(follow_redirects=False)
    return _Server(openai.OpenAI(base_url=url, api_key=key or "none", http_client=http), set())


def _fields(settings: ChatSettings, refused: set[str], limited: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {} if "temperature" in refused else {"temperature": settings.temperature}
    if limited and not any(key in settings.request for key in _LIMIT_KEYS):
        fields[_LIMIT_KEYS["max_tokens" in refused]] = settings.max_tokens
    return fields


def _refused_field(detail: str, fields: dict[str, Any]) -> str | None:
    """A field of ours that the server does not take at all. A value that is too large is another matter."""
    if re.search(r"support|unknown|unrecognized|not (allowed|permitted)|instead|deprecated", detail, re.I):
        return next((name for name in ("max_tokens", "temperature") if name in fields and name in detail), None)
    return None


def _request(
    client: openai.OpenAI, settings: ChatSettings, chat: dict[str, Any], fields: dict[str, Any]
) -> Completion:
    chats = client.with_options(timeout=settings.timeout, max_retries=settings.retries).chat.completions
    # The raw response has the server's own fields, and no others.
    response = chats.with_raw_response.create(
        model=settings.model, messages=[], extra_body={**chat, **fields, **settings.request}
    )
    try:
        body = response.http_response.json()
        choice, usage = {**body["choices"][0]}, {**(body.get("usage") or {})}
        if choice.get("error") or choice.get("finish_reason") == "error":  # as gateways report one
            raise _NoCompletion("reported an error in place of a reply")
        counts = (int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
        return Completion({**choice["message"]}, choice.get("finish_reason") == "length", *counts)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise _NoCompletion("sent something that is no chat completion") from None
