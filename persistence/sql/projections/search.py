"""Finding markets by tag, or by words, whatever their accents, letter case and punctuation."""

import re
import unicodedata
from collections.abc import Iterable

from anyascii import anyascii
from sqlalchemy import ColumnElement, Connection, false, select

from engine.records import Market, Record, Storage
from persistence.sql import bulk, tables


class Searchable(Record):
    storage = Storage("market_words", ("market",))

    market: str
    words: str
    tags: str  # In one letter case, each between commas.


table = tables.table_of(Searchable)

# All but the marks that change a word's meaning, as in 2.5 and C++.
_PUNCTUATION = re.compile(r"(?!(?<=\d)\.\d)[^a-z0-9\s+#]")


def index(connection: Connection, markets: Iterable[Market]) -> None:
    """Folded here, since neither database can be relied on to know more than ASCII."""
    rows = []
    for market in markets:
        texts = market.id, market.title, market.description, market.event, market.event_title
        text = _plain(" ".join(filter(None, (*texts, market.tags.replace(",", " ")))))
        marks = "".join(sorted(set(_PUNCTUATION.findall(text))))
        words = f"{_PUNCTUATION.sub('', text)} {marks}"
        rows.append(Searchable(market.id, words, _between_commas(market.tags)))
    bulk.save(connection, table, rows)


def matches(text: str) -> ColumnElement[bool]:
    """Whether a market holds each word. Punctuation counts only where it stands alone, as "%"."""
    wanted: set[str] = set()
    for word in re.split(r"\s+|(?<=\w)[-/](?=\w)", _plain(text)):
        wanted.update([bare] if (bare := _PUNCTUATION.sub("", word)) else word)
    held = [table.c.words.contains(word, autoescape=True) for word in sorted(wanted)] or [false()]
    return tables.markets.c.id.in_(select(table.c.market).where(*held))


def has_tag(tag: str) -> ColumnElement[bool]:
    held = table.c.tags.contains(_between_commas(tag.strip()), autoescape=True)
    return tables.markets.c.id.in_(select(table.c.market).where(held))


def _between_commas(tags: str) -> str:
    return f",{unicodedata.normalize('NFKC', tags).casefold()},"


def _plain(text: str) -> str:
    return anyascii(unicodedata.normalize("NFKC", text).casefold()).lower()
