"""Searching, reading and sending back what compactions removed, in the History window and with `recall`."""

import json

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from tests.support.app import click, press, running_app, shows, type_into, until
from tests.support.facts import MARKUP
from tests.support.work import Work, edit_policy
from tray.demo.model.answers import Answer, ToolCall
from tray.text import short_id

ERROR = f"ECONNRESET at {MARKUP} -rf 连接被重置"


def twice_compacted(rig):
    """The first compaction removes the error, and the second a long message. Then the agent searches once."""
    work = Work.start(rig)
    edit_policy(rig, summary={"keep_user_tokens": 0})
    for prompts in (("hello", f"It failed with {ERROR}"), ("😀 filler line\n" * 12_000 + "the codeword is egret",)):
        for prompt in (*prompts, "read=1500+1500+1500"):
            work.say(prompt)
        assert work.compact(tail=False)["status"] == "done"
    waiting = [Answer("", (ToolCall("recall_earlier", {"query": "hello"}),))]
    rig.model.answer_for = lambda _: waiting.pop() if waiting else None
    work.say()
    return work


def search(page, query):
    type_into(page.field, query)
    until(lambda: query in page.reader.text.toPlainText(), f"a message with {query}")
    return page.messages.rows()[page.messages.currentIndex().row()]


def test_the_window_searches_reads_and_sends_back_and_still_reads_a_closed_session(own_rig):
    rig, work = own_rig, twice_compacted(own_rig)
    with running_app(rig.home) as app:
        app.follow(work.id)
        compactions = app.page("history", "compactions")
        window = compactions.window()
        page = window.pages["search"]
        until(compactions.list.cards)
        QTest.keyClick(window, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
        assert window.focusWidget() is page.field
        shows(page, "the agent has searched once")
        everything = len(page.messages.rows())

        assert search(page, "egret").preview.startswith("😀 filler line")
        until(lambda: page.reader.text.extraSelections())
        assert page.reader.text.textCursor().block().text().startswith("the codeword is egret")
        click(page.reader.copy)
        until(lambda: QGuiApplication.clipboard().text().count("😀 filler line\n") == 12_000, "the whole message")

        assert search(page, "连接被重置").author == "You"
        assert ERROR in page.reader.text.toPlainText()
        assert ERROR[-10:] in page.hits.cards()[0].body
        assert page.messages.rows()[0].preview.startswith("hello")
        turns = len(work.replies)
        click(page.reader.send)
        shows(page, "Waiting for the agent's next step")
        assert (page.reader.send.isEnabled(), len(work.replies)) == (False, turns)
        assert "ECONNRESET" not in work.request.text
        assert "ECONNRESET" in work.say().text
        shows(page, "The agent has it")

        QTest.keyClick(page.field, Qt.Key.Key_Escape)
        assert (page.field.text(), window.isVisible()) == ("", True)

        rig.dsh.stop()
        shows(page, "Messages stay in DSH")
        assert page.reader.text.toPlainText() == ""
        window.close()
        rig.start()
        until(lambda: app.snapshot.connection == "connected")
        compactions = app.page("history", "compactions")
        page = compactions.window().pages["search"]
        until(lambda: [card.heading for card in compactions.list.cards()] == ["Scripted work"] * 2, "the title")
        assert compactions.list.cards()[0].beside_heading == rig.dsh.workspace.name
        compactions.list.choose(1)
        shows(compactions, "for the lost cache")  # the tool arrived with this compaction, so no cache was left
        press(compactions, "Removed messages")
        until(lambda: 0 < len(page.messages.rows()) < everything, "the first compaction's messages")
        assert not any("😀" in each.preview for each in page.messages.rows())
        press(page, "Show the whole session")
        shows(page, "the agent has searched once")
        search(page, "ECONNRESET")
        shows(page, "To send it, open the session in DSH")
        assert work.report is None, "reading must not start the agent"
        folders = rig.home.folder, app.controller.store.preferences.path.parent
        stored = b"".join(file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file())
        assert b"ECONNRESET at" not in stored
        assert b"Scripted work" not in stored
        assert not app.page("history", "compactions").detail.correct.isEnabled()


def test_the_command_searches_prints_and_sends_and_still_reads_a_closed_session(own_rig):
    rig, work = own_rig, twice_compacted(own_rig)
    cli = rig.cli

    def hits(*words):
        return json.loads(cli("recall", "--json", *words).stdout)["hits"]

    hit = hits("econnreset", "failed")[0]
    assert (hit["role"], hit["at"][-1]) == ("user", "Z")
    assert ERROR in hit["excerpt"]
    assert cli("recall", "-rf 连接").stdout.startswith(f"#{hit['id']} · You · ")
    long_id = hits("egret")[0]["id"]
    assert cli("recall", "--id", long_id).stdout.count("😀 filler line\n") == 12_000
    assert "No turn was started" in cli("recall", "--id", f"#{hit['id']}", "--send").stdout
    assert cli.session(work.id)["recall_waiting"] == [hit["id"]]
    assert f"To send back  #{hit['id']}\n" in cli("status", "--session", work.id).stdout
    assert "没有移出过" in cli("recall", "--id", 999_999, status=2, env={"LANGUAGE": "zh"}).stderr
    assert "no session with the id" in cli("recall", "x", "--session", "nobody", status=2).stderr
    work.set_threshold(tokens=40_000)
    assert "has room for" in cli("recall", "--id", long_id, "--send", status=1).stderr
    checkpoint = cli("checkpoint").stdout

    rig.restart()
    closed = "--session", f"{short_id(work.id)}\r"
    assert hits("econnreset", "failed", *closed)[0] == hit
    assert cli("checkpoint", *closed).stdout == checkpoint
    assert "This session is closed" in cli("recall", "--id", hit["id"], "--send", *closed, status=1).stderr
    assert f"Scripted work · {rig.dsh.workspace.name} · {short_id(work.id)}" in cli("history").stdout
    assert work.report is None


def test_a_hand_offs_search_names_its_source_and_a_later_change(rig, app):
    source = Work.start(rig)
    write = ToolCall("write", {"file_path": "rates.txt", "content": "the rate is 7 percent"})
    rewrite = ToolCall("write", {"file_path": "rates.txt", "content": "nothing is charged"})
    rig.model.agent.assign(source.id, [[write], [rewrite]])
    source.say()
    made = rig.bridge("POST", f"/v1/sessions/{source.id}/handoff", {})["session_id"]
    app.follow(made)
    page = app.page("history", "search")
    until(page.messages.rows, "the source's messages")
    search(page, "7 percent")
    assert "earlier session" in page.reader.heading.text()
    shows(page, "this file was changed later")
