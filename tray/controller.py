"""Every action, as one method that the icon, the windows and the command line share."""

from tray.actions.bridges import Bridges
from tray.actions.compaction import CompactionActions
from tray.actions.connection import ConnectionActions
from tray.actions.context import ContextActions
from tray.actions.drafts import DraftActions
from tray.actions.files import SettingsFiles
from tray.actions.handoff import HandoffActions
from tray.actions.queries import Queries
from tray.actions.recall import RecallActions
from tray.actions.restore import RestoreActions
from tray.actions.selection import Selection
from tray.actions.settings import SettingsActions
from tray.actions.thresholds import ThresholdActions
from tray.desktop.autostart import Autostart
from tray.i18n import Message
from tray.state import Snapshot, Tone
from tray.store import Store
from tray.tasks import Tasks


class Controller:
    def __init__(self, store: Store, autostart: Autostart | None) -> None:
        self.store = store
        self.tasks = Tasks(lambda problem: store.set_notice(problem.message, "error"))
        self.bridges = Bridges(store)
        self.files = SettingsFiles(store)
        self.selection = Selection(store)
        self.queries = Queries(store, self.bridges)
        self.recall = RecallActions(store, self.bridges)
        self.compaction = CompactionActions(store, self.bridges)
        self.context = ContextActions(store, self.bridges)
        self.handoff = HandoffActions(store, self.bridges)
        self.drafts = DraftActions(self.bridges)
        self.connection = ConnectionActions(store, self.files, autostart)
        self.settings = SettingsActions(store, self.files, self.connection, autostart)
        self.thresholds = ThresholdActions(store, self.files, self.compaction, self.tasks)
        self.restore = RestoreActions(store, self.bridges, self.files, self.queries)

    @property
    def snapshot(self) -> Snapshot:
        return self.store.snapshot

    def set_notice(self, notice: Message | None, tone: Tone = "plain") -> None:
        self.store.set_notice(notice, tone)

    async def close(self) -> None:
        await self.tasks.close()
        await self.store.links.close()
