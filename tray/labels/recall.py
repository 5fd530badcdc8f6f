"""Words for the messages that compactions have removed, in the History window and on the command line."""

import re
from typing import NamedTuple

from tray.bridge.recall import Hit, MessageList, MessagePage, MessagePreview, RemovedMessage
from tray.bridge.wire import Compaction, Session
from tray.i18n import Translator
from tray.labels.history import Card, local_minute
from tray.labels.numbers import short_count
from tray.text import one_line

_AUTHORS = {"user": "recall.by_user", "assistant": "recall.by_agent", "tool": "recall.by_tool"}
_CHINESE_PAIRS = re.compile(r"(?=([\u3400-\u9fff]{2}))")
_LEAD_IN = 24


class MessageRow(NamedTuple):
    author: str
    preview: str


class SendView(NamedTuple):
    label: str
    possible: bool
    state: str


def author_of(t: Translator, removed: RemovedMessage) -> str:
    return t(_AUTHORS.get(removed.role, "recall.by_system"))


def heading_of(t: Translator, removed: RemovedMessage) -> str:
    source = t("recall.from_source") if removed.source_id else ""
    parts = f"#{removed.id}", author_of(t, removed), source, local_minute(removed.at), one_line(removed.call or "")
    return " · ".join(filter(None, parts))


def later_of(t: Translator, hit: Hit) -> str:
    """Empty unless a later message is about the same file or command."""
    if hit.later_id is None:
        return ""
    return t("recall.later.command" if hit.later == "command" else "recall.later.file", id=hit.later_id)


def message_row(t: Translator, removed: MessagePreview) -> MessageRow:
    """Tool results often start alike, so their calls come first."""
    return MessageRow(author_of(t, removed), one_line(" → ".join(filter(None, (removed.call, removed.preview)))))


def terms_in(text: str, query: str) -> list[str]:
    """What to mark in a text: the whole query if it is there, or else its words. The bridge alone ranks the hits."""
    folded, whole = text.lower(), query.strip().lower()
    if whole and whole in folded:
        return [whole]
    words = re.findall(r"[\u3400-\u9fff]+|[^\W\u3400-\u9fff]{2,}", whole)
    # Chinese has no spaces, so a run of characters that is not there as a whole is looked for in pairs.
    parts = (part for word in words for part in ([word] if word in folded else _CHINESE_PAIRS.findall(word)))
    return sorted({part for part in parts if part in folded}, key=lambda part: (-len(part), part))


def hit_card(t: Translator, hit: Hit, query: str) -> Card:
    """The excerpt starts just before its longest match, since the card has room for only a part of it."""
    excerpt = " ".join(one_line(hit.excerpt).split())
    terms = terms_in(excerpt, query)
    start = excerpt.lower().find(terms[0]) - _LEAD_IN if terms else 0
    return Card(author_of(t, hit), local_minute(hit.at), f"…{excerpt[start:]}" if start > 0 else excerpt)


def count_line(t: Translator, listed: MessageList, compaction: Compaction | None) -> str:
    count = len(listed.messages)
    if compaction:
        return t("recall.count_of_one", count=count, time=local_minute(compaction.at))
    searches = t("recall.searches", count=listed.searches) if listed.searches else t("recall.no_searches")
    return f"{t('recall.count', count=count)} · {searches}" if count else ""


def place_of(t: Translator, page: MessagePage) -> str:
    """Empty for a message that fits on one page."""
    if not page.offset and page.next_offset is None:
        return ""
    return t("recall.place", first=page.offset + 1, last=page.next_offset or page.length, length=page.length)


def send_view(t: Translator, session: Session | None, page: MessagePage, *, was_waiting: bool) -> SendView:
    """`session` is None when it is closed."""
    label = t("action.send_to_agent", tokens=short_count(page.tokens))
    if session is None:
        return SendView(label, False, t("recall.state.closed"))
    if page.id in session.recall_waiting:
        return SendView(label, False, t("recall.state.waiting"))
    return SendView(label, True, t("recall.state.delivered") if was_waiting else "")
