"""Words for the Summariser page: the models, the result of a test, and what each template asks for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from resources import BRIDGE
from tray.bridge.failures import failure_of
from tray.bridge.wire import Model, Session, SummariserTest
from tray.i18n import Message, Translator, message
from tray.labels.intents import Action, Intent
from tray.labels.notes import Note
from tray.labels.numbers import seconds_of, short_count
from tray.settings.policy import SummarySettings
from tray.text import one_line


def summariser_options(t: Translator, summary: SummarySettings, models: Sequence[Model]) -> dict[str, str]:
    """The chosen model stays on the list even when DSH no longer offers it."""
    options = {"": t("settings.own_model")}
    for model in models:
        window = short_count(model.window_tokens) if model.window_tokens else "?"
        options[model.key] = one_line(f"{model.name} · {window} · {model.provider_name}")
    chosen = summary.model or ""
    return options | {chosen: options.get(chosen, one_line(chosen))}


def missing_fallbacks_note(t: Translator, summary: SummarySettings, models: Sequence[Model]) -> Note | None:
    offered = {model.key for model in models}
    missing = one_line(", ".join(key for key in summary.fallbacks if key not in offered))
    return Note(t("settings.fallbacks_gone", models=missing), "warning") if missing else None


def _sent_elsewhere(sessions: Iterable[Session]) -> Iterator[tuple[Session, Message]]:
    """One session for each model whose text goes to another provider, with the sentence that says so."""
    by_model = {(each.model_key, each.other_providers): each for each in sessions if not each.archived}
    for session in by_model.values():
        if session.other_providers:
            names = {"model": one_line(session.model_key), "others": one_line(", ".join(session.other_providers))}
            yield session, message("provider.other", **names)


def other_provider_notes(t: Translator, sessions: Iterable[Session]) -> list[Note]:
    return [
        Note(
            t(fact),
            "warning",
            (Action(t("provider.keep", model=session.model), Intent.KEEP_WITH_PROVIDER, session.id),),
        )
        for session, fact in _sent_elsewhere(sessions)
    ]


def other_provider_lines(sessions: Iterable[Session]) -> list[Message]:
    """For the command line, which names the command where a window has a link."""
    return [
        message("provider.command", fact=fact, model=one_line(session.model_key))
        for session, fact in _sent_elsewhere(sessions)
    ]


def prompt_note(t: Translator, summary: SummarySettings) -> Note | None:
    """Where the template and the user's text do not add up to what the user probably meant."""
    uses_text, has_text = summary.template in ("default", "custom"), bool(summary.prompt.strip())
    if has_text and not uses_text:
        return Note(t("settings.prompt_unused"), "warning")
    return Note(t("settings.prompt_empty")) if uses_text and not has_text else None


@cache
def shipped_prompts() -> dict[str, str]:
    return {file.stem: file.read_text(encoding="utf-8") for file in (BRIDGE / "prompts").glob("*.md")}


def _fenced(text: str) -> str:
    """The fence is longer than any in the text, so the text cannot close it."""
    fence = "`" + max(["``", *re.findall("`+", text)], key=len)
    return f"{fence}\n{text}\n{fence}"


def template_text(t: Translator, template: str, prompts: dict[str, str], own_text: str) -> str:
    """As Markdown. DSH's own instruction is not ours to ship, so it is described."""
    own = _fenced(own_text.strip()) if own_text.strip() else f"[{t('template.your_text')}]"
    native = f"[{t('template.native')}]"
    if template == "default":
        return f"{native}\n\n{prompts['notes']}\n{own}"
    return {"native": native, "custom": own}.get(template) or prompts[template]


def summariser_test_note(t: Translator, result: SummariserTest) -> Note:
    model, took = one_line(result.model), seconds_of(result.duration_ms)
    if not result.ok:
        return Note(t("settings.test_failed", model=model, took=took, cause=failure_of(result)), "error")
    usage = result.usage
    if usage is None:
        return Note(t("settings.test_passed", model=model, took=took), "good")
    tokens = {"read": usage.input_tokens + usage.cache_read_tokens, "written": usage.output_tokens}
    return Note(t("settings.test_passed_tokens", model=model, took=took, **tokens), "good")
