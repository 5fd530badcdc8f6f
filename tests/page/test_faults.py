"""Whatever is broken in the pill, DSH starts, its page boots and the bridge works."""

import shutil
from contextlib import closing

from tests.support.page import PILL, PageRig
from tray.demo.harness import wait_for
from tray.dsh import installer
from tray.dsh.bundles import pill_files

NAME = b"dsh-compact-tray-pill"


def missing(_content):
    return None


def empty(_content):
    return b""


def cut_short(content):
    return content[: len(content) // 2]


def replacing(old, new):
    def damage(content):
        assert old in content
        return content.replace(old, new)

    return damage


# The other modules of each half are loaded in the same way as these.
ONE_OF_EACH_KIND = ["package.json", "sentences.json", "index.mjs", "host.mjs", "client.js", "client.panel.js"]
DAMAGE = [
    *((file, damage) for file in ONE_OF_EACH_KIND for damage in (missing, empty, cut_short)),
    ("package.json", replacing(b'"./client"', b'"./other"')),
    ("client.js", replacing(b"'slots'", b"'noSuchService'")),
    ("client.js", replacing(b"require.async", b"require.gone")),
    ("client.pill.js", replacing(b"'react'", b"'no-such-module'")),
    ("client.pill.js", replacing(b"conversation.input.left", b"no.such.slot")),
    ("client.pill.js", replacing(b"ctx.slots.register", b"ctx.slots.gone")),
    ("client.pill.js", replacing(b"= useRef(", b"= gone(")),
    ("client.double-click.js", replacing(b"document.addEventListener", b"document.gone")),
    ("client.poller.js", replacing(b"new AbortController", b"new Gone")),
    ("index.mjs", replacing(b"ctx.inject(", b"ctx.gone(")),
    ("index.mjs", replacing(b"fetch.register", b"fetch.gone")),
    ("host.mjs", replacing(b"this.viewers.see", b"this.viewers.gone")),
]


def damaged_copy(folder, file, damage):
    """A patch row for a package of its own, so that one DSH can try every kind of damage at once."""
    folder.mkdir()
    for name, content in pill_files().items():
        content = damage(content) if name == file else content
        if content is not None:
            content = content.replace(NAME, folder.name.encode()).replace(b"compactTray", folder.name.encode())
            (folder / name).write_bytes(content.replace(b"compact-tray-pill", folder.name.encode()))
    return {"insert": [{"id": folder.name, "name": str(folder / "index.mjs")}]}


def test_the_page_boots_with_any_part_damaged_or_all_of_them_deleted(tmp_path):
    rows = [damaged_copy(tmp_path / f"damaged-{index}", *case) for index, case in enumerate(DAMAGE)]
    with closing(PageRig(tmp_path, patches=rows)) as rig:
        installer.connect(rig.home, page_pill=True)
        rig.start()
        session = rig.listed_session("Still works", "read=500")
        tab = rig.open_tab(session)
        tab.wait_for_part("heading", "Auto-compact 68%")
        rig.dsh.say(session, "Does the page still follow?")
        wait_for(lambda: "still follow" in tab.evaluate("document.body.innerText"), "the message in the page")

        shutil.rmtree(next(rig.home.folder.glob("bridge-page-*")))
        rig.open_tab(session)
        rig.dsh.stop()
        rig.dsh.start()  # `rig.start` would take the missing pill for a fault
        wait_for(rig.address, "the bridge to listen")
        rig.dsh.load_workspaces()
        tab = rig.open_tab(session)
        assert (tab.query(PILL, "true"), installer.freshness(rig.home)) == (None, "outdated")
