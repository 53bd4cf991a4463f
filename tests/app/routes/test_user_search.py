from persistence.accounts import users
from tests.harness import ok, unique


def test_exact_matches_come_first_and_paging_neither_skips_nor_repeats(new_exchange, database):
    exchange = new_exchange(database, processes=("web", "matcher"))
    word, operator = unique("sought") + "x", exchange.operator
    partial = [f"{word}-{number}" for number in range(2000)]
    namesakes = [unique("namesake") for _ in range(3)]
    with users.editing(exchange.store, None) as edit:
        edit.create_user(word, None, "trader")
        for user_id in namesakes:
            edit.create_user(user_id, None, "trader", name=word.title())
        for user_id in partial:
            edit.create_user(user_id, None, "trader")

    expected = [word, *reversed(namesakes), *reversed(partial)]
    found = operator.items("/v1/users", q=word.upper(), limit=700)
    assert [user["userId"] for user in found] == expected
    page = {"next": ""}
    for user_id in expected[:6]:  # Across each border between sorts of match.
        page = ok(operator.get("/v1/users", q=word, limit=1, cursor=page["next"]))
        assert [user["userId"] for user in page["items"]] == [user_id]
