"""What our own records add to a ledger: the calls that DSH's log does not hold, and the size of a usual summary."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from tray.bridge.ledger import LedgerCall, LedgerDraft, LedgerShrink
from tray.bridge.wire import Compaction, UnusedSummary, Usage

_USUAL_SUMMARY_TOKENS = 2000
_SUMMARIES_CONSIDERED = 20
Charge = tuple[str, Usage | LedgerCall]
"""A model, and what it billed."""


class Records(NamedTuple):
    compactions: Sequence[Compaction] = ()
    unused: Sequence[UnusedSummary] = ()
    summary_tokens: int = _USUAL_SUMMARY_TOKENS

    @classmethod
    def of(cls, session_id: str, history: Sequence[Compaction], unused: Sequence[UnusedSummary]) -> "Records":
        """The usual summary is that of the user's latest, in any session."""
        written = (each for each in history if each.ok and each.method != "outline" and each.attempts == 1)
        sizes = [each.usage.output_tokens for each in written if each.usage]
        return cls(
            [each for each in history if each.session_id == session_id],
            [each for each in unused if each.session_id == session_id],
            median_low(sizes[-_SUMMARIES_CONSIDERED:] or [_USUAL_SUMMARY_TOKENS]),
        )

    def summary_charges(self, shrinks: Sequence[LedgerShrink], draft: LedgerDraft | None = None) -> list[Charge]:
        summaries = [self._charge_of(shrink) for shrink in shrinks if shrink.method != "trim"]
        if draft:
            summaries.append((draft.summariser, draft.usage))
        return [(model, usage) for model, usage in summaries if model and usage]

    def charges_in_vain(self) -> list[Charge]:
        """Summaries that failed, or were made ahead and dropped."""
        lines: list[Compaction | UnusedSummary] = [*(each for each in self.compactions if not each.ok), *self.unused]
        return [(each.summariser, each.usage) for each in lines if each.summariser and each.usage]

    def _charge_of(self, shrink: LedgerShrink) -> tuple[str | None, Usage | None]:
        """The log has the usage of one call at most. Our record has that of every retry and piece."""
        for record in self.compactions:
            if record.ok and record.usage and record.restore_seq < shrink.seq <= record.end_seq:
                return record.summariser, record.usage
        return shrink.model, shrink.usage
