"""A whole tournament, by the steps of docs/tournament.md."""

import random
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook

from oddsmith.client.invitations import split_link
from oddsmith.local.scratch import wait_for
from tests.oddsmith.commands import Up, csv_rows, in_process, printed

PEOPLE = {f"o'player{n}@example.com": f"Zoë Player {n}" for n in range(120)}
LONE = [f"q{n}" for n in range(28)]
EVENTS = {event: [f"{event}-{title}" for title in ("red", "blue", "green")] for event in "ab"}
MARKETS = [*LONE, *EVENTS["a"], *EVENTS["b"]]
STILL_OPEN, MISJUDGED = LONE[:4], LONE[4]
PASSWORD, PAYOUT = "a long password", 10


@pytest.fixture
def receiver():
    """A server on loopback, whose `received` has the body and the headers of each POST."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.server.received.append((body, dict(self.headers)))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received = []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def write_sheets(folder):
    people = [f"{name},{address}" for address, name in PEOPLE.items()]
    (folder / "people.csv").write_text("\n".join(["Name,Email", *people]), "utf-8")
    lone = [f"{name},Will {name}?,,1000,{20 + 2 * n}%,0.02,cup" for n, name in enumerate(LONE)]
    outcomes = [f"{name},{name},{e},1000,,0.02,cup" for e in EVENTS for name in EVENTS[e]]
    header = "market,title,event,subsidy,chance,fee rate,tags"
    (folder / "questions.csv").write_text("\n".join([header, *lone, *outcomes]))


def trade(player, dice):
    """In tens, so that valuing a holding at a chance of six places needs no rounding."""
    for market in dice.sample(MARKETS, 3):
        side, quantity = dice.choice(("yes", "no")), dice.choice((10, 20, 30))
        assert player.buy(market, side, quantity=quantity, type="market").status == "filled"
        if dice.random() < 0.3:
            assert player.sell(market, side, None, 10, type="market").status == "filled"


def expected_board(fills_by_user, yes_values):
    """From nothing but each fill's cash and what its contracts came to be worth."""
    board = []
    for user, fills in fills_by_user.items():
        gains = defaultdict(Decimal)
        for fill in fills:
            yes_value = yes_values[fill.market]
            worth = yes_value if fill.side == "yes" else PAYOUT - yes_value
            bought = fill.qty if fill.action == "buy" else -fill.qty
            gains[fill.market] += bought * (worth - fill.price) - fill.fee
        settled = sum(gain for market, gain in gains.items() if market not in STILL_OPEN)
        board.append((user, PEOPLE[user], sum(gains.values()), settled))
    ranked = [(1 + sum(other[2] > row[2] for other in board), *row) for row in board]
    return sorted(ranked)


def test_a_tournament_runs_from_invitations_to_a_leaderboard(tmp_path, receiver, connect):
    data, links, dice = tmp_path / "data", tmp_path / "invitations.csv", random.Random(1)
    hook = f"127.0.0.1:{receiver.server_port}"
    data.mkdir()
    (data / "settings.env").write_text(
        f"ODDSMITH_MEMBERS_ONLY=on\nODDSMITH_LEADERBOARD=on\nODDSMITH_WEBHOOK_HOSTS={hook}\n"
    )
    write_sheets(tmp_path)
    oddsmith = in_process({"ODDSMITH_DATA_DIR": str(data)})

    with Up(data) as up:
        assert up.http.get("/v1/markets").status_code == 401
        secret = printed(oddsmith("webhooks", "add", f"http://{hook}/", "--json"))["secret"]
        oddsmith("markets", "import", tmp_path / "questions.csv")
        oddsmith("users", "import", tmp_path / "people.csv", "--balance", 1000, "--links", links)

        first, *others = csv_rows(links.read_text("utf-8"))
        url = split_link(first["Link"])[0]
        stranger = connect(url, retry_for_s=0)  # So that a rate limit is not waited out.

        def join(row):
            made = stranger.create_user(
                row["User"], PASSWORD, invitation=split_link(row["Link"])[1]
            )
            return made.user_id, made.api_key

        joined = printed(oddsmith("join", first["Link"], "--json", stdin=f"{PASSWORD}\n" * 2))
        with ThreadPoolExecutor(2) as pool:
            keys = {joined["userId"]: joined["apiKey"], **dict(pool.map(join, others))}
        assert keys.keys() == PEOPLE.keys()

        players = {user: connect(url, key) for user, key in keys.items()}
        for player in players.values():
            trade(player, dice)
        as_player = ("--url", url, "--key", joined["apiKey"])
        oddsmith("comments", "add", MISJUDGED, "=Surely <b>yes</b>", *as_player)
        (comment,) = printed(oddsmith("comments", "list", MISJUDGED, "--json"))
        assert (comment["name"], comment["text"]) == (first["Name"], "=Surely <b>yes</b>")
        oddsmith("proposals", "propose", "Another round?", *as_player)

        def settle(kind, name, result):
            oddsmith(kind, "close", name)
            oddsmith(kind, "settle", name, result, "--yes")

        results = {name: dice.choice(("yes", "no")) for name in LONE if name not in STILL_OPEN}
        for name, result in (results | {MISJUDGED: "no"}).items():
            settle("markets", name, result)
        for event, (winner, *losers) in EVENTS.items():
            settle("events", event, winner)
            results |= {winner: "yes", **dict.fromkeys(losers, "no")}
        wrong_board = oddsmith("leaderboard", "--csv").stdout
        oddsmith("markets", "correct", MISJUDGED, "yes", "--note", "Misread", "--yes")
        results[MISJUDGED] = "yes"

        board = oddsmith("leaderboard", "--tag", "cup", "--csv", *as_player).stdout
        chances = {market.market: market.chance for market in players[first["User"]].markets()}
        yes_values = {name: PAYOUT * chances[name] for name in STILL_OPEN}
        yes_values |= {name: PAYOUT * (result == "yes") for name, result in results.items()}
        fills = {user: list(player.fills()) for user, player in players.items()}
        assert board != wrong_board
        assert expected_board(fills, yes_values) == [
            (int(rank), user, name, Decimal(profit), Decimal(settled))
            for rank, user, name, profit, settled in map(dict.values, csv_rows(board))
        ]
        assert printed(oddsmith("calibration", "--json"))["markets"] == len(results)

        def heard():
            verify = Webhook(secret).verify
            once = {tags["webhook-id"]: verify(body, tags) for body, tags in receiver.received[:]}
            return [(message["type"], message["data"]) for message in once.values()]

        wait_for(lambda: "market.corrected" in dict(heard()), "the last webhook")
        assert Counter(topic for topic, _ in heard() if topic != "market.moved") == {
            "market.created": len(MARKETS),
            "proposal.created": 1,
            "market.closed": len(results),
            "market.settled": len(results),
            "market.corrected": 1,
        }
        rulings = ("market.settled", "market.corrected")
        assert results == {m["market"]: m["outcome"] for topic, m in heard() if topic in rulings}

        oddsmith("backup", f"{tmp_path}/backups/", "--keep", 14)
    assert "books balance" in oddsmith("backup", "--check", *tmp_path.glob("backups/*")).stdout
