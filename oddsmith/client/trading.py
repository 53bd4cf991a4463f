"""A trader's orders, account and history. Lists are iterators, newest first."""

from collections.abc import Sequence
from typing import Literal, Unpack

from oddsmith.client import messages, models
from oddsmith.client.base import BaseClient
from oddsmith.client.messages import OrderOptions
from oddsmith.client.models import Amount, Order, OrderPlaced, Side
from oddsmith.client.modes import Pages, call, listing
from oddsmith.client.periods import Period, as_filters
from oddsmith.client.request import Repeat, Request, given_or_new


class Trading(BaseClient):
    @call
    async def buy(
        self,
        market: str,
        side: Side,
        price: Amount | None = None,
        quantity: int | None = None,
        **options: Unpack[OrderOptions],
    ) -> OrderPlaced:
        """`price` is that of the side named. With `type="market"` it may be left out, and so may
        `quantity` if there is a `max_cost`: the order is then for as many as that buys.
        """
        return await self._send(messages.order("buy", market, side, price, quantity, **options))

    @call
    async def sell(
        self,
        market: str,
        side: Side,
        price: Amount | None,
        quantity: int,
        **options: Unpack[OrderOptions],
    ) -> OrderPlaced:
        """Offer contracts that you hold."""
        return await self._send(messages.order("sell", market, side, price, quantity, **options))

    @call
    async def convert(
        self, event: str, markets: Sequence[str], quantity: int, client_order_id: str | None = None
    ) -> models.Converted:
        """Give up `quantity` NO in each of `markets`, for cash and YES in the other outcomes."""
        return await self._send(messages.convert(event, markets, quantity, client_order_id))

    @call
    async def initiate(
        self,
        market: str,
        offer: Literal["yes", "no", "buy", "sell"],
        price: Amount,
        quantity: int,
        client_order_id: str | None = None,
    ) -> str:
        """Queue a limit order, even with no matcher running. Returns its `client_order_id`."""
        retry_id = given_or_new(client_order_id)
        terms = {
            "event_id": market,
            "offer_type": offer,
            "l1_expected_price": price,
            "l1_order_quantity": quantity,
        }
        route, fields = "POST /order/initiate", terms | {"client_order_id": retry_id}
        await self._send(
            Request(
                route, models.Initiated, fields, Repeat.ONCE, True, retry_id, verbatim=(*terms,)
            )
        )
        return retry_id

    @call
    async def amend(
        self,
        order_id: str | None = None,
        *,
        client_order_id: str | None = None,
        price: Amount | None = None,
        quantity: int | None = None,
    ) -> OrderPlaced:
        """`quantity` is the new total, including what has filled."""
        return await self._send(
            messages.amend(
                order_id, client_order_id=client_order_id, price=price, quantity=quantity
            )
        )

    @call
    async def cancel(
        self, order_id: str | None = None, *, client_order_id: str | None = None
    ) -> models.OrderCancelled:
        return await self._send(messages.cancel(order_id, client_order_id=client_order_id))

    @call
    async def cancel_all(self, market: str | None = None, *, group: str | None = None) -> list[str]:
        """The ids of the orders cancelled, less any that a try whose answer was lost cancelled."""
        return (await self._send(messages.cancel_all(market, group=group))).order_ids

    @call
    async def open_orders(
        self, market: str | None = None, *, group: str | None = None
    ) -> list[Order]:
        """Oldest first."""
        return await self._send(messages.open_orders(market, group=group))

    @call
    async def queue_place(
        self, order_id: str | None = None, *, client_order_id: str | None = None
    ) -> models.QueuePlace:
        """How many contracts trade before this open order."""
        return await self._send(messages.queue_place(order_id, client_order_id=client_order_id))

    @call
    async def create_order_group(
        self, group: str, contracts_limit: int | None = None, window_seconds: float | None = None
    ) -> models.OrderGroup:
        """If the group exists, only what is given changes. To be rid of a limit, delete it."""
        return await self._send(messages.create_order_group(group, contracts_limit, window_seconds))

    @call
    async def order_groups(self) -> list[models.OrderGroup]:
        return await self._send(messages.order_groups())

    @call
    async def order_group(self, group: str) -> models.OrderGroup:
        return await self._send(messages.order_group(group))

    @call
    async def reset_order_group(self, group: str) -> models.OrderGroup:
        return await self._send(messages.reset_order_group(group))

    @call
    async def delete_order_group(self, group: str) -> list[str]:
        """Its orders are cancelled. Returns their ids, as `cancel_all` does."""
        return (await self._send(messages.delete_order_group(group))).order_ids

    @call
    async def account(self) -> models.Account:
        return await self._send(messages.account())

    @call
    async def order(self, order_id: str) -> models.OrderWithFills:
        route, fields = "GET /v1/orders/{orderId}", {"order_id": order_id}
        return await self._send(Request(route, models.OrderWithFills, fields, is_for_user=True))

    @listing
    def orders(
        self,
        market: str | None = None,
        *,
        status: models.OrderStatus | None = None,
        client_order_id: str | None = None,
        group: str | None = None,
        **period: Unpack[Period],
    ) -> Pages[Order]:
        filters = {"status": status, "client_order_id": client_order_id, "group": group}
        return self._list("/v1/orders", Order, True, market=market, **filters, **as_filters(period))

    @listing
    def fills(
        self, market: str | None = None, *, after: str | None = None, **period: Unpack[Period]
    ) -> Pages[models.Fill]:
        """With `after`, only those later than the fill with that `trade_id`."""
        return self._list(
            "/v1/fills", models.Fill, True, market=market, after=after, **as_filters(period)
        )

    @listing
    def positions(self) -> Pages[models.Position]:
        """Settled ones too, in order of market id."""
        return self._list("/v1/positions", models.Position, True)

    @listing
    def statement(self, **period: Unpack[Period]) -> Pages[models.StatementLine]:
        return self._list("/v1/statement", models.StatementLine, True, **as_filters(period))
