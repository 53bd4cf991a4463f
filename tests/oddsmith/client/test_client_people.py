from datetime import UTC, datetime

import pytest

from app.routes import comments, invitations, keys, service, users, webhooks
from oddsmith.client import errors, models, updates
from persistence.reads import calibration, leaderboard, proposals
from persistence.webhooks import outbox
from tests.oddsmith.faulty_proxy import runs_and_times_out

SENT = (
    comments.Comment, invitations.NewInvitation, keys.Identity, service.Exchange, users.User,
    webhooks.NewWebhook, webhooks.Delivery, calibration.Calibration, leaderboard.Leaderboard,
    leaderboard.Place, proposals.Proposal,
)  # fmt: skip


def test_the_models_have_every_field_and_topic_that_the_exchange_has():
    assert models.Topic == outbox.Topic
    for kind in SENT:
        assert set(kind.__struct_fields__) == set(getattr(models, kind.__name__).__struct_fields__)


def test_a_post_whose_answer_was_lost_is_made_once(new_trader, proxy, market):
    ann = new_trader(proxy.url)
    proxy.faults.append(runs_and_times_out)
    comment = ann.comment(market, "Hello")
    proxy.faults.append(runs_and_times_out)
    proposal = ann.propose("Will it?")
    assert (list(ann.comments(market)), list(ann.proposals())) == ([comment], [proposal])


def test_the_markets_stream_tells_of_a_new_market_and_of_its_closing(exchange, operator):
    with operator.stream("markets") as stream:
        market = exchange.market(title="New?")
        operator.close_market(market)
        seen = (each for each in iter(lambda: stream.get(30), None) if each.market == market)
        made, closed = next(seen), next(seen)
    assert isinstance(made, updates.MarketUpdate)
    assert (made.created, made.title, closed.created, closed.status) == (
        True,
        "New?",
        False,
        "closed",
    )


def with_pages(client, readings):
    """Each reading is two pages, such as "ab cd", of users whose profits fall from 0."""

    def pages():
        for reading in readings:
            places = [
                models.Place(n + 1, u, "", -n, 0) for n, u in enumerate(reading.replace(" ", ""))
            ]
            yield models.Leaderboard(places[:2], "2", datetime(2030, 1, 1, tzinfo=UTC))
            yield models.Leaderboard(places[2:], None, datetime(2030, 1, 2, tzinfo=UTC))

    async def send(_):
        return next(replies)

    replies, client._send = pages(), send
    return client


@pytest.mark.parametrize(
    ("readings", "found"),
    [(["ab cd"], "abcd"), (["ab bd", "ca bd"], "cabd"), (["ab ad", "ab ad"], "abad")],
)
def test_a_leaderboard_is_read_again_if_ranks_move_between_its_pages(connect, readings, found):
    board = with_pages(connect("http://127.0.0.1"), readings).leaderboard()
    assert ("".join(place.user_id for place in board.items), board.as_of.day) == (found, 1)


def test_a_leaderboard_that_never_holds_still_is_refused(connect):
    with pytest.raises(errors.Changed):
        with_pages(connect("http://127.0.0.1"), ["ab bd", "ca ad"] * 3).leaderboard()
