"""Numbers and times as spreadsheets spell them. What could mean two things is refused.

Each `ValueError` is worded to follow the cell's value: "'1,000' could be ...".
"""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import Literal, NamedTuple

_MONTHS = "january february march april may june july august september october november december"
_CURRENCY = re.compile(r"^[$€£¥₹]\s*|\s*[$€£¥₹]$")
_NUMBERS = {
    name: re.compile(
        rf"(?P<whole>[+-]?(?:[1-9]\d{{0,2}}(?:[{grouping}\s'\u2019]\d{{3}})+|\d+|(?=[{mark}]\d)))"
        rf"(?:[{mark}](?P<fraction>\d*))?(?P<exponent>[eE][+-]?\d{{1,2}})?"
    )
    for name, mark, grouping in (("point", ".", ","), ("comma", ",", "."))
}
_CLOCK = re.compile(
    r"(?:t|,?\s+(?:at\s+)?)(?P<hour>\d\d?)(?=:|\s*[ap]\.?m)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<zone>\S.*)?$"
)
_OFFSET = re.compile(r"(?:z|utc|gmt)?\s*(?:([+-])(\d\d?)(?::?([0-5]\d))?)?")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_NOT_A_TIME = "is not a date and time; write it like 2030-01-31 18:00"


class Conventions(NamedTuple):
    """What the user has said about the file."""

    zone: tzinfo | None = None
    time_of_day: time | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    decimal: Literal["point", "comma"] | None = None


def read_amount(text: str, conventions: Conventions) -> Decimal:
    return _read_number(_CURRENCY.sub("", text, count=1), conventions)


def read_rate(text: str, conventions: Conventions) -> Decimal:
    number = _read_number(text.removesuffix("%").strip(), conventions)
    return number / 100 if text.endswith("%") else number


def read_chance(text: str) -> Decimal:
    """35% or 0.35. A chance has no thousands, so a comma in it is the decimal mark."""
    try:
        chance = read_rate(text.replace(",", "."), Conventions(decimal="point"))
    except ValueError:
        raise ValueError("is not a chance; write it like 35% or 0.35") from None
    if 1 <= chance < 100 and not text.endswith("%"):
        meant = f"{chance.normalize():f}% or {(chance / 100).normalize():f}"
        raise ValueError(f"is ambiguous; if it is a percentage, write {meant}")
    return chance


def read_tags(text: str) -> list[str]:
    return [tag for part in re.split(r"[,;|\n]", text) if (tag := part.strip())]


def read_time(text: str, conventions: Conventions) -> datetime:
    text = _WEEKDAY.sub("", text.lower())
    clock = _CLOCK.search(text)
    day = _read_date(text[: clock.start()] if clock else text, conventions.date_order)
    time_of_day = _read_clock(clock) if clock else conventions.time_of_day
    if time_of_day is None:
        raise ValueError("has no time of day; add one, or pass one like --time-of-day 23:59")
    zone = _read_zone(clock["zone"]) if clock and clock["zone"] else conventions.zone
    if zone is None:
        raise ValueError("has no time zone; add one, or pass one like --timezone Europe/Berlin")
    moment = datetime.combine(day, time_of_day, zone)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise ValueError(f"is skipped or repeated by a clock change in {zone}; add its offset")
    return moment


def _read_number(text: str, conventions: Conventions) -> Decimal:
    readings, text = {}, text.replace("\N{MINUS SIGN}", "-")
    for name, pattern in _NUMBERS.items():
        if conventions.decimal in (None, name) and (found := pattern.fullmatch(text)):
            whole = re.sub(r"[^\d+-]", "", found["whole"])
            readings[name] = Decimal(f"{whole}.{found['fraction'] or 0}{found['exponent'] or ''}")
    if not readings:
        mark = f" with a decimal {conventions.decimal}" if conventions.decimal else ""
        raise ValueError(f"is not a number{mark}")
    if len(set(readings.values())) > 1:
        choices = (f"{value.normalize():f} (--decimal {name})" for name, value in readings.items())
        raise ValueError(f"could be {' or '.join(choices)}; pass the option that fits")
    return readings.popitem()[1]


def _read_date(text: str, order: str | None) -> date:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise ValueError("is a spreadsheet's day number; format the column as dates and save again")
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    parts = re.split(r"[\s,./-]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text).strip(" ,."))
    if len(parts) != 3:
        raise ValueError(_NOT_A_TIME)
    if len(parts[0]) == 4 and parts[0].isdecimal():
        orders = ["ymd"]
    elif not all(map(str.isdecimal, parts[:2])):
        orders = ["dmy", "mdy"]
    else:
        orders = [order] if order else ["dmy", "mdy"]
    if len(parts[2]) == 2 and orders != ["ymd"] and not order:
        raise ValueError("has a two-digit year; write all four, or pass --date-order dmy or mdy")
    readings = {name: day for name in orders if (day := _date(dict(zip(name, parts, strict=True))))}
    if not readings:
        raise ValueError(
            f"is not a date in the order {order}" if orders == [order] else _NOT_A_TIME
        )
    if len(set(readings.values())) > 1:
        choices = (f"{day:%d %B %Y} (--date-order {name})" for name, day in readings.items())
        raise ValueError(f"could be {' or '.join(choices)}; pass the option that fits")
    return readings.popitem()[1]


def _date(parts: dict[str, str]) -> date | None:
    year, month = parts["y"], parts["m"]
    for number, name in enumerate(_MONTHS.split(), 1):
        if len(month) >= 3 and name.startswith(month):
            month = str(number)
    try:
        return date(int(f"20{year}" if len(year) == 2 else year), int(month), int(parts["d"]))
    except (ValueError, OverflowError):
        return None


def _read_clock(clock: re.Match[str]) -> time:
    hour, minute, second = (int(clock[name] or 0) for name in ("hour", "minute", "second"))
    if hour > (12 if clock["half"] else 23) or minute > 59 or second > 59:
        raise ValueError("has a time of day that does not exist")
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    return time(hour, minute, second, int((clock["fraction"] or "").ljust(6, "0")[:6]))


def _read_zone(text: str) -> tzinfo:
    found = _OFFSET.fullmatch(text)
    if not found or int(found[2] or 0) > 14:  # A name such as CST belongs to several zones.
        raise ValueError("has a zone that is not Z, UTC or an offset like +01:00")
    offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
    return timezone(-offset if found[1] == "-" else offset) if offset else UTC
