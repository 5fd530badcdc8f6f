"""Who may use the pill's route, and what it refuses."""

import httpx

from tests.support.page import PILL
from tray.demo.harness import wait_for

ROUTE = "/api/compactTray/pill"
AS_GUEST = """{
  const real = window.fetch
  window.fetch = (url, options) => real(String(url).endsWith('compactTray/pill') ? `guest/${url}` : url, options)
}"""


def test_only_the_signed_in_owner_changes_settings_and_only_with_sound_values(rig):
    stored = rig.home.policy_file.read_bytes()
    session = rig.listed_session("Route", "read=500")
    poll = {"action": "poll", "viewer": "test", "session": session}

    def setting(change, scope="global", **more):
        return {**poll, "action": "set", "wanted": {"scope": scope, "change": change, **more}}

    def as_guest(method, **args):
        call = {"type": "client-request", "rpcId": "1", "method": method, "payload": {"args": args}}
        answer = client.post(f"/guest/api/{method}", json=call)
        return answer.is_success and answer.json()["result"]["ok"]

    sound = setting({"percent": 30})
    with httpx.Client(trust_env=False, timeout=60, base_url=rig.dsh.page_url.partition("?")[0]) as client:
        assert client.post(ROUTE, json=sound).status_code == 401
        assert as_guest("settings/describe")
        assert not as_guest("settings/update", ns="ui-theme", patch={"preference": "dark"})
        for body in (poll, sound, {**poll, "action": "compact"}):
            assert client.post(f"/guest{ROUTE}", json=body).status_code == 403

        client.get(rig.dsh.page_url)
        changes = [{"action": "fork"}, {"session": 7}, {"viewer": ""}, {"focus": 7}, {"action": "set"}]
        for body in (None, [], *(poll | change for change in changes)):
            assert client.post(ROUTE, json=body).status_code == 400
        for body, allowed in [
            *((setting({"percent": value}), "20 to 80") for value in (19, 81, 30.5, "30", None)),
            ({**poll, "action": "save_notes", "text": "x" * 20_001, "was": ""}, "at most 20000 characters"),
            (setting("sometimes"), "on, off, default"),
            (setting("on", "everywhere"), "session, model, project or global"),
            (setting("on", "project", owner="not a folder"), "absolute path of a folder"),
        ]:
            answer = client.post(ROUTE, json=body)
            assert (answer.status_code, allowed in answer.json()["reply"]["refusal"]) == (400, True), answer.text
        assert rig.home.policy_file.read_bytes() == stored

        assert "not open in DSH" in client.post(ROUTE, json={**poll, "session": "closed"}).text
        answer = client.post(ROUTE, json=sound)
        assert answer.json()["heading"] == "Auto-compact 30%"
        assert rig.address()["token"] not in answer.text

    tab = rig.open_tab(session)
    tab.wait_for_part("heading", "Auto-compact 30%")
    tab.send("Page.addScriptToEvaluateOnNewDocument", source=AS_GUEST)
    tab.send("Page.reload")
    asked = "performance.getEntriesByType('resource').some(each => each.name.includes('/guest/'))"
    wait_for(lambda: tab.evaluate(asked) and not tab.query(PILL, "true"), "a guest's page to have no pill")
