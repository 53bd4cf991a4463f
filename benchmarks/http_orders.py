"""One order for each HTTP request, beside the textbook: `python -m benchmarks.http_orders`."""

import click

from benchmarks import flow, load, venues


def measure(venue: venues.Venue, clients: int, seconds: float, seed: int) -> load.Run:
    orders = flow.crossing_flow(64_000, venues.TRADERS, seed)
    requests = [[venue.request(order) for order in orders[at::clients]] for at in range(clients)]
    load.over_http(venue.port, requests, venue.tally, seconds=1)  # To warm up.
    return load.over_http(venue.port, requests, venue.tally, seconds)


@click.command()
@click.option("--rounds", default=3)
@click.option("--seconds", default=8.0)
def main(rounds: int, seconds: float) -> None:
    for seed in range(rounds):
        rates = []
        for start in (venues.oddsmith, venues.textbook):
            with start() as venue:
                one = measure(venue, 1, 2, seed)
                run = measure(venue, 64, seconds, seed)
            rates.append(run.rate)
            click.echo(
                f"{start.__name__:<9} {run.rate:6.0f} orders/s at 64 clients, "
                f"{run.traded / run.orders:.0%} traded; one client {one.latency_ms(50):.2f} ms, "
                f"p99 {one.latency_ms(99):.2f} ms"
            )
        click.echo(f"ratio     {rates[0] / rates[1]:6.1f}")


if __name__ == "__main__":
    main()
