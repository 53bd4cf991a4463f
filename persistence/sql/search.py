"""Finding markets by words, whatever their accents, letter case and punctuation."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from anyascii import anyascii
from sqlalchemy import ColumnElement, Connection, false, select

from engine.records import Market, Record
from persistence.sql import bulk, tables


class Searchable(Record):
    market: str
    words: str


_PUNCTUATION = re.compile(r"[^a-z0-9\s]")


def index(connection: Connection, markets: Iterable[Market | Any]) -> None:
    """Folded here, since neither database can be relied on to know more than ASCII."""
    rows = []
    for market in markets:
        text = _plain(f"{market.id} {market.title} {market.description}")
        marks = "".join(sorted(set(_PUNCTUATION.findall(text))))
        rows.append(Searchable(market.id, f"{_PUNCTUATION.sub('', text)} {marks}"))
    bulk.upsert(connection, tables.market_words, rows)


def matches(text: str) -> ColumnElement[bool]:
    """Whether a market holds each word. Punctuation counts only where it stands alone, as "%"."""
    wanted: set[str] = set()
    for word in _plain(text).split():
        wanted.update([bare] if (bare := _PUNCTUATION.sub("", word)) else word)
    table = tables.market_words
    held = [table.c.words.contains(word, autoescape=True) for word in sorted(wanted)] or [false()]
    return tables.markets.c.id.in_(select(table.c.market).where(*held))


def _plain(text: str) -> str:
    return anyascii(unicodedata.normalize("NFKC", text).casefold()).lower()
