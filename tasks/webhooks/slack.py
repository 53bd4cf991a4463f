"""A delivery as one line of chat."""

import html
from typing import Any
from urllib.parse import quote

import msgspec

from engine.public.replies import for_strangers, moment

LATE_MS = 300_000

_LEADS = {
    "market.created": "New question",
    "market.closing_soon": "Closing within the hour",
    "market.closed": "Closed",
    "market.settled": "Settled",
    "market.corrected": "Corrected",
    "market.moved": "Moved",
}


def text_of(delivery: Any, public_url: str, now_ms: int) -> str:
    text = _news(msgspec.json.decode(delivery.payload), public_url)
    if now_ms - delivery.created_ms < LATE_MS:
        return text
    return f"{text}\nThis is late: it happened at {moment(delivery.created_ms):%F %R} UTC."


def _news(notice: dict[str, Any], public_url: str) -> str:
    topic, data = notice["type"], notice["data"]
    if topic == "proposal.created":
        return _escaped(
            f"{data['name'] or for_strangers(data['userId'])} proposes: {data['title']}"
        )
    words = [f"{_LEADS[topic]}: {data['eventTitle'] or data['title']}"]
    if topic == "market.moved":
        outcome = f"{data['title']} from" if data["event"] else "From"
        words.append(f"{outcome} {data['previousChance']:.0%} to {data['chance']:.0%}")
    elif topic in ("market.settled", "market.corrected"):
        words += [f"Result: {_result(data)}", data["note"]]
    link = public_url and f"<{public_url}/#/markets/{quote(data['market'])}>"
    return "\n".join(filter(None, [*map(_escaped, words), link]))


def _result(market: dict[str, Any]) -> str:
    if market["refunded"]:
        return "refunded"
    share = f"{market['yesValue'] / market['payout']:.0%}"
    if market["event"]:
        return str(
            market["title"] if market["outcome"] else f"shared, {share} to {market['title']}"
        )
    return str(market["outcome"].upper() if market["outcome"] else f"{share} to YES")


def _escaped(text: str) -> str:
    """Slack reads mentions and links between angle brackets, and wants just these three escaped."""
    return html.escape(text, quote=False)
