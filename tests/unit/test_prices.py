import json

import pytest

from tray.problems import Problem
from tray.settings.prices import Price, read_prices, start_own_file

FLASH, PRO = "deepseek-official/deepseek-flash", "deepseek-official/deepseek-v4-pro"
ENTRY = {"date": "2027-01", "currency": "USD", "cache_hit": 0.5, "cache_miss": 5, "output": 25}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "prices.json"


def test_the_users_entries_lie_over_the_shipped_ones(file):
    assert read_prices(file)[FLASH] == Price("2026-12", "CNY", 0.04, 2, 8)
    file.write_text(json.dumps({"models": {"other/big": ENTRY, FLASH: {}}}), encoding="utf-8-sig")
    prices = read_prices(file)
    assert (prices["other/big"], FLASH in prices) == (Price(**ENTRY), False)
    assert prices[PRO] == prices["deepseek-account/deepseek-v4-pro"] == Price("2026-12", "CNY", 0.3, 9, 27)


@pytest.mark.parametrize(
    "typed",
    [
        {"cache_hit": "0.5"},
        {"output": "２５"},
        {"currency": "usd"},
        {"currency": "$"},
        {"date": "2027年1月"},
        {"note": "list price"},
    ],
    ids=ascii,
)
def test_a_price_as_people_type_it(file, typed):
    file.write_text(json.dumps({"models": {"other/big": ENTRY | typed}}))
    assert read_prices(file)["other/big"] == Price(**ENTRY)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"models": {"a/b": ENTRY | {"output": -1}}}, "a/b.output must be the price of a million tokens"),
        ({"models": {"a/b": ENTRY | {"output": "0,5"}}}, 'not "0,5"'),
        ({"models": {"a/b": ENTRY | {"output": True}}}, "not true"),
        ({"models": {"a/b": ENTRY | {"output": None}}}, 'a/b lacks "output"'),
        ({"models": {"a/b": {"input": 1}}}, 'unknown key "input"'),
        ({"models": {"a/b": ENTRY | {"date": 2026.10}}}, "a/b.date must be a date in quotes"),
        ({"models": {"a/b": ENTRY | {"currency": "dollars"}}}, "three-letter currency"),
        ({"models": {"deepseek-flash": ENTRY}}, "must be PROVIDER/MODEL"),
        ({"models": {"a/b": 3}}, "a/b must be a JSON object"),
        ({"a/b": ENTRY}, 'unknown key "a/b"'),
        ({"version": 2}, "version must be 1"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(file, stored, cause):
    file.write_text(json.dumps(stored))
    with pytest.raises(Problem) as raised:
        read_prices(file)
    assert str(file) in str(raised.value)
    assert cause in str(raised.value)


def test_a_started_file_changes_no_price_and_is_never_started_again(file):
    shipped = read_prices(file)
    start_own_file(file, [FLASH, "other/big"])
    assert read_prices(file) == shipped
    assert list(json.loads(file.read_bytes())["models"]) == [FLASH, "other/big"]
    file.write_text("half typed")
    start_own_file(file, [FLASH])
    assert file.read_text() == "half typed"
