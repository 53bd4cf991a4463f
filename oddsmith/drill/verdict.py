"""After a drill: does the database hold just what the clients were told?"""

from collections import defaultdict

import msgspec

from engine.money import UNIT, cash_text
from engine.public import listings, replies
from engine.records import Stats
from oddsmith.drill import risk_checks
from oddsmith.drill.findings import Verdict
from oddsmith.drill.participant import Notebook
from oddsmith.drill.stored import Stored
from persistence.clock import wall_ms
from persistence.redis import dead_letters
from persistence.store import Store
from tasks.monitoring.auditing import run_audit

# The guarantees ask no more of clocks than this.
CLOCK_SLACK_MS = 1000


def judge(store: Store, books: list[Notebook], started_ms: int) -> Verdict:
    verdict = Verdict(audit=run_audit(store))
    if verdict.audit and verdict.audit.users_compared_live < verdict.audit.users:
        verdict.faults.append("The audit could not compare every account with the matcher")
    verdict.faults += [f"Dead letter: {letter}" for letter in dead_letters.read_all(store.redis)]
    stored = Stored(store)
    for book in books:
        verdict.faults += book.faults
        verdict.exercised.update(book.exercised)
        _check_orders(verdict, book, stored)
        _check_money(verdict, book, stored)
        _check_results(verdict, book, stored)
        risk_checks.check_groups(verdict, book, stored)
    risk_checks.check_exposure(verdict, stored)
    risk_checks.check_pauses(verdict, stored)
    _check_times(verdict, stored, range(started_ms - CLOCK_SLACK_MS, wall_ms() + CLOCK_SLACK_MS))
    return verdict


def _check_times(verdict: Verdict, stored: Stored, span_ms: range) -> None:
    orders = stored.orders.values()
    times_ms = {
        "orders": [ms for order in orders for ms in {order.created_ms, order.updated_ms}],
        "trades": [trade.time_ms for trade in stored.trades],
        "movements": [movement.time_ms for movement in stored.movements],
    }
    for rows, found in times_ms.items():
        verdict.checked["times"] += len(found)
        if wrong := [ms for ms in found if ms not in span_ms]:
            verdict.faults.append(
                f"{len(wrong)} times of {rows} lie outside the drill, "
                f"such as {replies.moment(wrong[0]).isoformat()}"
            )


def _check_orders(verdict: Verdict, book: Notebook, stored: Stored) -> None:
    def ids(tag: object) -> list[int]:
        return stored.tagged[book.user_id, tag]

    for tag, reply in book.placed.items():
        order_id = int(reply["orderId"])
        is_as_told = ids(tag) == [order_id] and stored.has_fills(order_id, reply["fills"])
        verdict.expect("orders", is_as_told, f"Order {tag} was told {reply}; stored: {ids(tag)}")
    for tag in book.refused:
        verdict.expect("refusals", not ids(tag), f"Order {tag} was refused, yet ran: {ids(tag)}")
    for tag in book.in_doubt:
        verdict.expect("in doubt", len(ids(tag)) <= 1, f"Order {tag} ran twice: {ids(tag)}")
    previous = [0]
    for tag in book.initiated:
        is_in_turn = len(ids(tag)) == 1 and ids(tag) > previous
        verdict.expect("initiated", is_in_turn, f"Initiated {tag} is {ids(tag)}, after {previous}")
        previous = ids(tag)
    for reply in book.cancelled:
        order = stored.orders.get(int(reply["orderId"]))
        found = order and (order.status, order.filled)
        holds = found == ("cancelled", reply["executedQty"])
        verdict.expect("cancels", holds, f"Cancel {reply} was acknowledged; stored: {found}")


def _check_money(verdict: Verdict, book: Notebook, stored: Stored) -> None:
    moved: defaultdict[str, list[int]] = defaultdict(list)
    for row in stored.movements:
        if row.user_id == book.user_id and row.txn_id and row.kind != "conversion":
            moved[row.txn_id].append(row.amount // UNIT)
    for txn_id in sorted({*moved, *book.transfers}):
        told = book.transfers.get(txn_id)
        fault = f"Transfer {txn_id} was told {told}; stored: {moved[txn_id]}"
        verdict.expect("transfers", moved[txn_id] == [told], fault)
    for txn_id, amount in book.subsidies.items():
        given = [row.amount // UNIT for row in stored.with_id[txn_id]]
        verdict.expect("subsidies", given == [amount], f"Subsidy {txn_id} is stored as {given}")
    for tag, reply in book.conversions.items():
        paid = [cash_text(row.amount) for row in stored.with_id[tag]]
        holds = paid == ([reply["amount"]] if "amount" in reply else [])
        what = "conversions" if "amount" in reply else "refusals"
        verdict.expect(what, holds, f"Conversion {tag} was told {reply}; stored: {paid}")


def _check_results(verdict: Verdict, book: Notebook, stored: Stored) -> None:
    for name, told in book.results.items():
        row = stored.markets.get(name)
        shown = msgspec.to_builtins(listings.market(row, Stats(name))) if row else {}
        fields = ("status", "outcome", "yesValue", "refunded", "note", "corrections")
        holds = all(shown.get(field) == told[field] for field in fields)
        verdict.expect("settlements", holds, f"Market {name} was told {told}; stored: {shown}")
        verdict.checked["corrections"] += len(told["corrections"])
