from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tray.labels.numbers import exact_count, icon_count, short_count
from tray.problems import BadValue
from tray.settings.numbers import parse_count
from tray.settings.policy import Threshold
from tray.settings.thresholds import parse_change

COUNTS = st.integers(20_000, 10_000_000)
FULL_WIDTH = str.maketrans({code: code + 0xFEE0 for code in range(0x21, 0x7F)})


@pytest.mark.parametrize(
    "text",
    [
        "400k",
        "400K",
        "400,000",
        "0.4M",
        ".4m",
        "40万",
        "40w",
        "４００ｋ",
        "４００，０００",
        " 400 000 ",
        "0。4M",
        "400k tokens",
        "40 万",
    ],
)
def test_what_people_type(text):
    assert parse_change(text) == Threshold(tokens=400_000)


@given(COUNTS)
def test_every_spelling_of_a_count_reads_back(count):
    scaled = [f"{Decimal(count) / size:f}{unit}" for unit, size in (("k", 10**3), ("万", 10**4), ("M", 10**6))]
    for text in (str(count), f"{count:,}", exact_count(count), *scaled):
        assert parse_count(text) == parse_count(text.translate(FULL_WIDTH)) == count


@given(st.text(max_size=12) | st.text("0123456789.,kKmM万% -e", max_size=10))
def test_any_text_is_a_threshold_in_range_or_a_refusal(text):
    try:
        change = parse_change(text)
    except BadValue:
        return
    assert change in ("on", "off", "default") or 20 <= (change.percent or 0) <= 80 or 20_000 <= change.tokens <= 10**7


@pytest.mark.parametrize("text", ["0,4M", "40,00", "400.000", "4e5", "-400k", "400kk", "1.5", "0.0001k", "", "4²"])
def test_doubtful_numbers_are_refused(text):
    assert parse_count(text) is None


@pytest.mark.parametrize("text", ["5%", "81%", "40.5%", "40", "19999", "11M", "abc", "0.04k%"])
def test_a_refusal_gives_the_range(text):
    with pytest.raises(BadValue, match=r"20% to 80%.*20,000 to 10,000,000"):
        parse_change(text)


def test_full_width_percent():
    assert parse_change("４０％") == Threshold(percent=40)


@given(COUNTS)
def test_short_forms_stay_close_and_fit_the_icon(count):
    assert abs(parse_count(short_count(count)) - count) <= count * 0.025
    assert len(icon_count(count)) <= 4
