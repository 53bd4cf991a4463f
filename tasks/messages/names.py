"""Ids and titles for what an organiser did not name. The same words always give the same id."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from hashlib import blake2b
from itertools import pairwise

from anyascii import anyascii

LONGEST_ID = 64
# An event's id leaves room for the rest of its markets' ids.
LONGEST_EVENT_ID = 40

# Without these, "<10" and ">10", or "-5" and "5", would get the same id.
_SIGNS = {r"(?<!\S)-(?=\d)": " minus ", "<": " under ", ">": " over ", r"\+": " plus "}


def event_id(text: str) -> str:
    """The text itself if it will do as an id, or else one made of its words."""
    is_id = re.fullmatch(r"(?!\.+$)[A-Za-z0-9._-]+", text)
    return text if is_id else id_from(text)


def id_from(title: str) -> str:
    return _fitted(_slug(title), LONGEST_EVENT_ID)


def outcome_ids(event: str, titles: Sequence[str]) -> list[str]:
    """Such as vote-red. Titles that differ only in their punctuation get a digest after."""
    slugs = list(map(_slug, titles))
    spellings = Counter(dict(zip(titles, slugs, strict=True)).values())
    distinct = (
        slug if spellings[slug] == 1 else f"{slug}-{_digest(title)}"
        for slug, title in zip(slugs, titles, strict=True)
    )
    return [_fitted(f"{event}-{slug}", LONGEST_ID) for slug in distinct]


def range_titles(bounds: Sequence[Decimal]) -> list[str]:
    shown = [f"{bound.normalize():f}" for bound in bounds]
    between = (f"{low} to under {high}" for low, high in pairwise(shown))
    return [f"Under {shown[0]}", *between, f"{shown[-1]} or more"]


def _slug(text: str) -> str:
    plain = anyascii(text).lower().replace("'", "")
    for sign, word in _SIGNS.items():
        plain = re.sub(sign, word, plain)
    return "-".join(re.findall(r"(?:[a-z0-9]|(?<=\d)\.(?=\d))+", plain)) or _digest(text)


def _fitted(name: str, longest: int) -> str:
    """Long names that start alike stay apart."""
    if len(name) <= longest:
        return name
    digest = _digest(name)
    whole_words = name[: longest - len(digest) - 1].rsplit("-", 1)[0]
    return f"{whole_words}-{digest}"


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=2).hexdigest()
