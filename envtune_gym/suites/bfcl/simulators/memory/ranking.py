"""Scores texts against a query. The libraries are of the `memory` extra, and load on first use."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from envtune_gym.errors import DataError

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# The encoder reads no further than this, and a longer query would only fill the cache.
_LONGEST = 4000
# Episodes may be played in threads, and the tokenizer serves one at a time.
_ENCODING = threading.Lock()


def bm25_scores(query: str, texts: Sequence[str]) -> list[float]:
    """BM25+, with underscores as spaces."""
    from rank_bm25 import BM25Plus

    asked, *documents = (text.replace("_", " ").lower().split() for text in (query[:_LONGEST], *texts))
    return [float(score) for score in BM25Plus(documents).get_scores(asked)] if texts else []


def embedding_scores(query: str, texts: Sequence[str]) -> list[float]:
    """The cosine similarity of each text to the query."""
    return [round(float(_embedding(query[:_LONGEST]) @ _embedding(text)), 4) for text in texts]


@lru_cache(maxsize=4096)
def _embedding(text: str) -> Any:
    with _ENCODING:
        return load_encoder().encode(text, normalize_embeddings=True, show_progress_bar=False)


@lru_cache(maxsize=1)
def load_encoder() -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(ENCODER, device="cpu")
    except OSError as error:
        reason = str(error).strip().partition("\n")[0]
        raise DataError(f"Can't load {ENCODER}, which needs the network the first time: {reason}") from None
