"""Finding markets by words, whatever their accents, letter case and punctuation."""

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


table = tables.table_of(Searchable)

# All but the marks that change a word's meaning, as in 2.5 and C++.
_PUNCTUATION = re.compile(r"(?!(?<=\d)\.\d)[^a-z0-9\s+#]")


def index(connection: Connection, markets: Iterable[Market]) -> None:
    """Folded here, since neither database can be relied on to know more than ASCII."""
    rows = []
    for market in markets:
        text = _plain(f"{market.id} {market.title} {market.description}")
        marks = "".join(sorted(set(_PUNCTUATION.findall(text))))
        rows.append(Searchable(market.id, f"{_PUNCTUATION.sub('', text)} {marks}"))
    bulk.save(connection, table, rows)


def matches(text: str) -> ColumnElement[bool]:
    """Whether a market holds each word. Punctuation counts only where it stands alone, as "%"."""
    wanted: set[str] = set()
    for word in re.split(r"\s+|(?<=\w)[-/](?=\w)", _plain(text)):
        wanted.update([bare] if (bare := _PUNCTUATION.sub("", word)) else word)
    held = [table.c.words.contains(word, autoescape=True) for word in sorted(wanted)] or [false()]
    return tables.markets.c.id.in_(select(table.c.market).where(*held))


def _plain(text: str) -> str:
    return anyascii(unicodedata.normalize("NFKC", text).casefold()).lower()
