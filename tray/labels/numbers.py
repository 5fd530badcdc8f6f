"""Counts and times in few characters."""

from datetime import datetime

from tray.i18n import Message, message

_SYMBOLS = {"CNY": "¥", "USD": "$", "EUR": "€"}


def short_count(count: int) -> str:
    """Rounded: 262,480 is 262K."""
    if count < 1000:
        return str(count)
    if count < 9950:
        return f"{round(count / 1000, 1):g}K"
    if count < 999_500:
        return f"{round(count / 1000)}K"
    return f"{round(count / 10**6, 2):g}M"


def exact_count(count: int) -> str:
    """Never rounded, for a setting: 409,600 is 409.6K, and 409,650 stays as it is."""
    if count >= 10**6 and count % 10**4 == 0:
        return f"{count / 10**6:g}M"
    return f"{count / 1000:g}K" if count < 10**6 and count % 100 == 0 else f"{count:,}"


def icon_count(count: int) -> str:
    """At most four characters."""
    return short_count(count) if count < 999_500 else f"{round(count / 10**6, 1):g}M"


def full_count(count: int | None) -> str:
    return "—" if count is None else f"{count:,}"


def money(amount: float, currency: str) -> str:
    digits = 2 if amount >= 0.1 or not amount else 3 if amount >= 0.01 else 4
    return f"{_SYMBOLS.get(currency, f'{currency} ')}{amount:,.{digits}f}"


def percent_of(part: int, whole: int) -> int:
    return round(part * 100 / whole)


def seconds_of(milliseconds: int) -> Message:
    if milliseconds < 1000:
        return message("time.ms", count=milliseconds)
    return message("time.seconds", count=f"{round(milliseconds / 1000, 1):g}")


def elapsed(seconds: float) -> str:
    """As on a stopwatch: 75 is 1:15."""
    minutes, rest = divmod(max(int(seconds), 0), 60)
    return f"{minutes}:{rest:02}"


def ago(then: datetime, now: datetime) -> Message:
    minutes = int((now - then).total_seconds() // 60)
    if minutes < 1:
        return message("time.now")
    if minutes < 60:
        return message("time.minutes_ago", count=minutes)
    if minutes < 24 * 60:
        return message("time.hours_ago", count=minutes // 60)
    return message("time.days_ago", count=minutes // (24 * 60))


def local_time(moment: datetime) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M:%S")


def clock_time(epoch_seconds: float) -> str:
    return datetime.fromtimestamp(epoch_seconds).astimezone().strftime("%H:%M:%S")
