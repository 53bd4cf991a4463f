"""The speed baseline: this stack used the way its tutorials use it.

Each order is one Celery task, one result-backend reply and one persistence chain. It has no auth,
no journal and no database (the chain's tasks do nothing), all of which flatters it.
"""

import heapq
import itertools
import os
from typing import Any

from celery import Celery, chain
from flask import Flask, request
from marshmallow import Schema, fields, validate

PAYOUT_TICKS = 100

celery = Celery(broker=os.environ["BASELINE_REDIS_URL"], backend=os.environ["BASELINE_REDIS_URL"])
celery.conf.task_acks_late = True
flask = Flask(__name__)
order_ids = itertools.count(1)
# Per side, a heap of [-price in ticks, order id, quantity left].
books: dict[str, list[list[int]]] = {"yes": [], "no": []}


class OrderSchema(Schema):
    side = fields.String(required=True, validate=validate.OneOf(books))
    price = fields.Float(required=True)
    quantity = fields.Integer(required=True)


order_schema = OrderSchema()


@celery.task(queue="persistence", ignore_result=True)
def persist(rows: Any) -> None:
    """Costs only its trip through Celery."""


@celery.task(queue="matching")
def create_order(side: str, price: float, quantity: int) -> dict[str, Any]:
    order_id, ticks, left, fills = next(order_ids), round(price * 10), quantity, []
    makers = books["no" if side == "yes" else "yes"]
    while left and makers and ticks - makers[0][0] >= PAYOUT_TICKS:
        maker = makers[0]
        traded = min(left, maker[2])
        maker[2] -= traded
        left -= traded
        fills.append({"price": (PAYOUT_TICKS + maker[0]) / 10, "qty": traded})
        if not maker[2]:
            heapq.heappop(makers)
    if left:
        heapq.heappush(books[side], [-ticks, order_id, left])
    placed = {"orderId": str(order_id), "executedQty": quantity - left, "fills": fills}
    chain(persist.si(fills), persist.si(placed)).delay()
    return placed


@flask.post("/orders")
def place_order() -> tuple[dict[str, Any], int]:
    return create_order.delay(**order_schema.load(request.get_json())).get(timeout=20), 201
