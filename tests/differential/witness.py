"""Notes how large a session was whenever it shrank, from the provider's counts and DSH's log alone."""

from typing import NamedTuple

# The bridge estimates the text that the provider has not counted yet, and so does the witness.
TOLERANCE = 0.1


class Shrink(NamedTuple):
    tokens: int
    """About how large the next request would have been without it."""
    was_too_large: bool

    def is_needless(self, trigger):
        return not self.was_too_large and self.tokens < trigger * (1 - TOLERANCE)


class Witness:
    def __init__(self, log, session):
        self._log, self._session = log, session
        self.tokens = 0
        self.is_too_large = False
        """Whether the provider has refused the size of the session as it now stands."""
        self.ignores_trims = False
        """Set while another plugin trims at every step."""
        self._steps = []
        self._events_seen = 0
        self._has_shrunk = False
        self._shrinks = []

    def expect(self, typed_tokens, steps):
        """A turn starts, whose steps will read files of these sizes."""
        self.tokens += typed_tokens
        self._steps = list(steps)

    def see(self, request_tokens, steps_left):
        """One of the agent's requests arrives. A trial is smaller than the session, and so changes nothing here."""
        while len(self._steps) > steps_left:
            self.tokens += sum(self._steps.pop(0))
        self._look()
        self.tokens = request_tokens if self._has_shrunk else max(self.tokens, request_tokens)
        self._has_shrunk = False

    def excuse(self):
        """The user has asked for whatever has shrunk the session since its last request."""
        if self._new_events():
            self.is_too_large = False

    def take_shrinks(self):
        self._look()
        shrinks, self._shrinks = self._shrinks, []
        return shrinks

    def _look(self):
        events = self._new_events()
        if "compaction/end" in events or (events and not self.ignores_trims):
            self._shrinks.append(Shrink(self.tokens, self.is_too_large))
            self.is_too_large = False

    def _new_events(self):
        events = self._log.shrinks(self._session)[self._events_seen :]
        self._events_seen += len(events)
        self._has_shrunk |= bool(events)
        return events
