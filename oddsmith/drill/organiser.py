"""The drill's operator, who makes questions, settles them wrongly, corrects them, and pauses."""

from decimal import Decimal

from oddsmith.drill.participant import Json, Participant

ROUND_S = 0.3
STAKE = 100
MAX_EXPOSURE = 150
PAUSE_EVERY_ROUNDS = 4
PAUSE_S = 0.1


class Organiser(Participant):
    """It also bets all it has and withdraws what it wins, so that corrections leave it in debt."""

    def prepare(self) -> None:
        super().prepare()
        self._open("steady", outcomes=1, subsidy=None)
        self._open("cup", outcomes=3, subsidy=2000)
        for name, outcomes in (("capped", 1), ("capped-cup", 3)):
            self._floor.capped[name] = self._create(
                name, outcomes, subsidy=500, maxExposure=MAX_EXPOSURE
            )
        self._rounds = 0
        self._passing = self._open_another()
        self._settled: list[tuple[str, list[str]]] = []

    def _act(self) -> None:
        self._floor.stopping.wait(ROUND_S)
        self._rounds += 1
        if self._rounds % PAUSE_EVERY_ROUNDS == 0:
            self._pause_exchange()
        self._subsidize("cup")
        ending, self._passing = self._passing, self._open_another()
        path, markets = self._path(ending), self._floor.questions[ending]
        self._floor.questions = {n: m for n, m in self._floor.questions.items() if n != ending}
        self._operate(f"{path}/close")
        self._rule(f"{path}/settle", markets)
        self._withdraw_winnings()
        # Often an older question, whose holders the matcher has to read back.
        self._settled = [*self._settled[-3:], (path, markets)]
        for _ in range(self._rng.randrange(3)):
            path, markets = self._rng.choice(self._settled)
            self._rule(f"{path}/correct", markets)

    def _pause_exchange(self) -> None:
        self._operate("/v1/exchange/pause")
        self._floor.stopping.wait(PAUSE_S)
        self._operate("/v1/exchange/resume")

    def _open_another(self) -> str:
        name, rng = self._new_id(), self._rng
        self._open(name, rng.choice((1, 1, 2, 5)), rng.choice((None, 100, 1000)))
        self._move_cash("/v1/deposits", STAKE)
        bet = {"market": self._floor.questions[name][0], "side": "yes", "type": "market"}
        self._insist("POST", "/v1/orders", bet | {"maxCost": STAKE, "clientOrderId": name})
        return name

    def _open(self, name: str, outcomes: int, subsidy: int | None) -> None:
        markets = self._create(name, outcomes, subsidy=subsidy)
        self._floor.questions = self._floor.questions | {name: markets}

    def _create(self, name: str, outcomes: int, **terms: object) -> list[str]:
        terms |= {"title": name, "feeRate": "0.07"}
        markets = [f"{name}.{number}" for number in range(outcomes)] if outcomes > 1 else [name]
        if outcomes > 1:
            terms |= {"event": name, "outcomes": [{"market": m, "title": m} for m in markets]}
        else:
            terms |= {"market": name}
        self._insist("POST", "/v1/events" if outcomes > 1 else "/v1/markets", terms, True)
        return markets

    def _subsidize(self, name: str) -> None:
        subsidy = {"amount": 10, "txnId": self._new_id()}
        for _ in range(self._rng.randint(1, 2)):
            self._operate(f"{self._path(name)}/subsidy", subsidy)
        self.book.subsidies[str(subsidy["txnId"])] = 10

    def _rule(self, path: str, markets: list[str]) -> None:
        results: list[Json] = [{"winner": market} for market in markets]
        if len(markets) == 1:
            results = [{"outcome": outcome} for outcome in ("yes", "no", "void")]
        result = self._rng.choice([*results, {"outcome": "refund"}])
        reply = self._operate(path, result | {"note": self._new_id()})
        self.book.results |= {market["market"]: market for market in reply.get("markets", [reply])}

    def _withdraw_winnings(self) -> None:
        available = Decimal(self._insist("GET", "/v1/account").json()["available"])
        if available >= 1:
            self._move_cash("/v1/withdrawals", int(available))

    def _path(self, name: str) -> str:
        return f"/v1/{'events' if len(self._floor.questions[name]) > 1 else 'markets'}/{name}"

    def _operate(self, path: str, body: Json | None = None) -> Json:
        reply: Json = self._insist("POST", path, body, True).raise_for_status().json()
        return reply
