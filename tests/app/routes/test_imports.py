import base64

import pytest

from app.routes.imports import MAX_FILE_BYTES, MAX_PEOPLE
from persistence.accounts import cache, users
from tests.app.steps import column, has
from tests.harness import ok, refusal, unique
from tests.oddsmith.commands import in_process, printed


def send(exchange, text, **options):
    file = base64.b64encode(text.encode()).decode()
    return exchange.operator.post("/v1/imports/people", {"file": file} | options)


@pytest.fixture
def command(exchange, tmp_path):
    call = in_process({"ODDSMITH_URL": exchange.url(), "ODDSMITH_KEY": exchange.operator_key})

    def run(text, *options, code=0):
        (file := tmp_path / "people.csv").write_text(text, "utf-8")
        return call("users", "import", file, "--no-links", *options, code=code)

    return run


def test_the_route_and_the_command_finish_each_other_s_work(exchange, command):
    ann, bo, joined = unique("Ann") + "@Example.org", unique("bo"), exchange.user(cash=0).id
    command(f"id,balance\n{bo},5")
    text = f"id;email;name;balance\n;{ann};Ann;\n{bo};;Bo;6\n{joined};;;\n;{ann};;"
    reply = ok(send(exchange, text, balance=10))
    has(reply["done"], created=1, existing=2, funded=2, keptBalance=[bo])
    assert column(reply["done"]["links"], "userId", "name") == [(ann.lower(), "Ann"), (bo, "Bo")]
    assert reply["repeats"] == [{"line": 5, "first": 2}]
    has(printed(command(text, "--balance", 10, "--json")), created=0, funded=0)


def test_a_faulty_file_changes_nothing_and_is_refused_as_by_the_command(exchange, command):
    good, taken = unique("good"), exchange.user().id
    text = f'id,email,balance\n{good},,1\n{taken},x@example.org,1\nc,nowhere,"1,000"'
    problems = ok(send(exchange, text, dryRun=True))["problems"]
    lines = [f"line {row['line']}: {cause}" for row in problems for cause in row["causes"]]
    assert lines == command(text, code=1).stderr.splitlines()[1:]
    assert len(lines) == 3
    assert refusal(send(exchange, text)) == (422, "INVALID")
    assert exchange.operator.get(f"/v1/users/{good}").status_code == 404


@pytest.mark.parametrize(
    "text",
    [
        "id\n" + "\n".join(f"p{number}" for number in range(MAX_PEOPLE + 1)),
        "id,note\n" + f"a,{'x' * 1000}\n" * (MAX_FILE_BYTES // 1000),
        "id" + "\n" * 6000,
        "id" + ",x" * 2000,
    ],
    ids=["people", "bytes", "lines", "columns"],
)
def test_a_file_past_a_limit_is_refused(exchange, text):
    assert refusal(send(exchange, text, dryRun=True))[1] == "TOO_LARGE"


def test_the_longest_list_is_imported_in_one_request(new_exchange, database):
    exchange = new_exchange(database)
    text = "email\n" + "\n".join(f"p{number}@example.org" for number in range(MAX_PEOPLE))
    done = ok(send(exchange, text, balance=1))["done"]
    assert (done["created"], done["funded"], len(done["links"])) == (MAX_PEOPLE,) * 3


def test_new_users_are_cached_without_a_trip_to_redis_for_each(exchange, monkeypatch):
    store, sent = exchange.store, []
    execute = store.redis.execute_command
    monkeypatch.setattr(
        store.redis, "execute_command", lambda *a, **k: sent.append(a) or execute(*a, **k)
    )
    ids = [unique("many") for _ in range(30)]
    with users.editing(store, None) as edit:
        for user_id in ids:
            edit.create_user(user_id, None, "trader")
    assert len(sent) < 10
    assert store.redis.exists(*map(cache.cache_key, edit.changed)) == len(ids)
