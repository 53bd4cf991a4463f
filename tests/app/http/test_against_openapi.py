"""Generated requests, valid and not. FUZZ_EXAMPLES=300 makes it a long run."""

import os
import subprocess
import sys
from pathlib import Path

from tasks.monitoring.auditing import run_audit
from tests.harness import ok

EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "6")
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)


def test_no_request_gets_a_server_error_or_a_reply_off_its_schema(new_exchange, tmp_path, database):
    exchange = new_exchange(database)
    market, caller, rival = (
        exchange.market(feeRate=0.1),
        exchange.user(role="operator"),
        exchange.user(),
    )
    order = ok(caller.order(market, "yes", 6, 10))
    ok(rival.order(market, "no", 4, 4))
    # Real ids, so that replies with something in them are checked too.
    known = {
        "path.market": market,
        "path.event": exchange.event(subsidy=1000)[0],
        "path.orderId": order["orderId"],
        "path.userId": rival.id,
        "query.userId": caller.id,
    }
    lines = (f'"{name}" = "{value}"\n' for name, value in known.items())
    (tmp_path / "schemathesis.toml").write_text("[parameters]\n" + "".join(lines))

    options = {
        "--header": f"Authorization: Bearer {exchange.operator_key}",
        "--checks": ",".join(CHECKS),
        "--max-examples": EXAMPLES,
        "--phases": "fuzzing" if EXAMPLES == "6" else "coverage,fuzzing,stateful",
        # The server would look up each host that is invented. tests/tasks/webhooks covers this.
        "--exclude-operation-id": "post_v1_webhooks",
        "--seed": "1",
        "--suppress-health-check": "all",
        "--generation-database": "none",
    }
    program = Path(sys.executable).with_name("schemathesis")
    run = subprocess.run(
        [
            program,
            "run",
            f"{exchange.url()}/openapi.json",
            *(x for pair in options.items() for x in pair),
        ],
        cwd=tmp_path,
        env=os.environ | {"NO_PROXY": "127.0.0.1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout[-6000:]
    print(run.stdout[-600:])
    assert ok(exchange.operator.get("/v1/status"))["deadLetters"] == 0
    assert run_audit(exchange.store).faults == []
