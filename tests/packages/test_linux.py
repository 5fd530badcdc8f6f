"""Each way to install on Linux gives an app that works, far from the checkout and with nothing on PATH."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.cli import PROJECT, Cli
from tests.support.desktop import Desktop
from tests.support.rig import running_rig
from tray import APP_ID, __version__
from tray.demo.harness import wait_for
from tray.desktop.autostart.linux import DesktopEntry

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

DISCONNECTED_PLATE, CONNECTED_PLATE = "#6a717e", "#15171c"
# Taken before the sandbox hides the index and the cache that pip is set up with.
PIP_ENVIRONMENT = dict(os.environ)


def run(*command, **options):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True, **options).stdout


@pytest.fixture(scope="module")
def tarball(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball") / "my 应用"
    folder.mkdir()
    run("tar", "xf", release("linux", ".tar.xz"), "-C", folder)
    return folder / APP_ID


@pytest.fixture(scope="module")
def deb_root(release, tmp_path_factory):
    root = tmp_path_factory.mktemp("deb")
    run("dpkg-deb", "--extract", release("linux", ".deb"), root)
    return root


@pytest.fixture
def deb(deb_root):
    return deb_root / "usr" / "bin"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The source as it is now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("tray", "ui", "resources"):
        shutil.copytree(PROJECT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(PROJECT / name, folder)
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Source"]):
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *step, cwd=folder)
    return folder


def pip(*args):
    run(sys.executable, "-m", "pip", "-q", *args, env=PIP_ENVIRONMENT)


def pip_install(folder, what):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pins = PROJECT / "packaging" / "constraints.txt"
    pip("--python", folder / "bin" / "python", "install", "--no-compile", "-c", pins, what)
    return folder / "bin"


@pytest.fixture
def wheel(repository, tmp_path):
    pip("wheel", "--no-deps", "-w", tmp_path, repository)
    return pip_install(tmp_path / "venv", *tmp_path.glob("*.whl"))


@pytest.fixture
def git(repository, tmp_path):
    return pip_install(tmp_path / "venv", f"git+{repository.as_uri()}")


@pytest.mark.parametrize("source", ["tarball", "deb", "wheel", "git"])
def test_it_connects_shows_the_icon_changes_the_threshold_and_notifies(source, request, tmp_path, user_folder):
    programs = request.getfixturevalue(source)
    bare = "/usr/bin/env", f"--chdir={tmp_path}", "--unset=PYTHONPATH", f"PATH={tmp_path / 'nothing'}"
    with running_rig(tmp_path, connected=False) as rig, Desktop(user_folder) as desktop:
        cli = Cli(rig.home, (*bare, str(programs / "dsh-compact")))
        assert __version__ in cli("--version").stdout
        cli("config", "notify.automatic", "true")
        cli("config", "autostart", "true")

        # As at login: the entry's command, no DSH_HOME, and no window even on a first run.
        desktop.start_tray("xembed")
        at_login = DesktopEntry().read().command
        assert Path(at_login[0]).samefile(programs / APP_ID)
        app = desktop.start_app(command=(*bare, *at_login))
        wait_for(lambda: desktop.icon_shows(DISCONNECTED_PLATE), "the icon")
        session_id = rig.session(300_000)
        assert desktop.window() is None

        cli("connect")
        wait_for(lambda: desktop.icon_shows(CONNECTED_PLATE), "the icon to show the connection")
        assert rig.summaries(session_id) == []
        cli("set", "20%")
        desktop.wait_for_notification()
        assert any(heading.startswith("Compacted") for heading, _ in desktop.notifications())
        assert (cli.session(session_id)["trigger_tokens"], len(rig.summaries(session_id))) == (200_000, 1)

        assert desktop.open_popover()
        loaded = Path(f"/proc/{app.pid}/maps").read_text()
        assert f"{PROJECT}/" not in loaded
        assert source in ("wheel", "git") or sysconfig.get_path("stdlib") not in loaded
        assert (desktop.stop(app), desktop.output("app.log")) == (0, "")
        assert "ERROR" not in (user_folder / "app" / "logs" / "app.log").read_text()


def test_the_demo_is_left_out_and_says_how_to_get_it(tarball):
    refused = subprocess.run([tarball / APP_ID, "--demo"], capture_output=True, text=True, timeout=60)
    assert (refused.returncode, 'install ".[demo]"' in refused.stderr) == (1, True)


def test_the_command_line_loads_no_qt(tarball):
    traced = subprocess.run(
        [tarball / "dsh-compact", "config"], env=os.environ | {"LD_DEBUG": "files"}, capture_output=True, check=True
    )
    assert (b"libpython" in traced.stderr, b"libQt6" in traced.stderr) == (True, False)


def test_the_plugins_for_x11_wayland_and_chinese_input_can_load(tarball):
    for name in ("qxcb", "qwayland", "xdg-shell", "ibusplatforminputcontextplugin", "compose*"):
        (plugin,) = tarball.rglob(f"lib{name}.so")
        assert "not found" not in run("ldd", plugin, env=os.environ | {"LD_LIBRARY_PATH": str(tarball / "_internal")})


def test_pythons_modules_find_every_symbol_of_their_libraries(tarball):
    modules = list(tarball.glob("_internal/**/lib-dynload/*.so"))
    linked = run("ldd", "-r", *modules, env=os.environ | {"LD_LIBRARY_PATH": str(tarball / "_internal")})
    missing = set(re.findall(r"undefined symbol: (\w+)", linked))
    assert any(name.startswith("Py") for name in missing)  # the interpreter has these
    assert {name for name in missing if not name.startswith(("Py", "_Py"))} == set()


def test_the_deb_depends_on_every_library_that_it_leaves_out(release, deb_root):
    libraries = [file for file in deb_root.rglob("*.so*") if file.name != "libqgtk3.so"]  # only GTK desktops load it
    needed = set(re.findall(r"NEEDED +(\S+)", run("objdump", "-p", *libraries))) - {file.name for file in libraries}
    owners = run("dpkg-query", "--search", *(f"*/{sysconfig.get_config_var('MULTIARCH')}/{name}" for name in needed))
    packages = {name.removesuffix("t64") for name in re.findall(r"^([^ :]+):", owners, re.MULTILINE)}
    depends = run("dpkg-deb", "--field", release("linux", ".deb"), "Depends")
    assert "libc6" in packages
    assert packages - {each.split()[0] for each in depends.split(",")} == set()


def test_the_deb_has_a_valid_menu_entry_with_its_icon(deb_root):
    assert run("desktop-file-validate", deb_root / "usr" / "share" / "applications" / f"{APP_ID}.desktop") == ""
    assert list(deb_root.glob(f"usr/share/icons/hicolor/*/apps/{APP_ID}.png"))


def test_the_notices_name_what_is_shipped(tarball):
    notices = (tarball / "LICENSES.txt").read_text(encoding="utf-8")
    for name in ("GNU LESSER GENERAL PUBLIC LICENSE", "PYTHON SOFTWARE FOUNDATION", "httpx ", "libxcb-cursor0", "ICU"):
        assert name in notices


def test_every_library_that_is_shipped_has_a_notice(tarball):
    notices = (tarball / "LICENSES.txt").read_text(encoding="utf-8")
    headings = " ".join(re.findall(r"^={79}\n(.+)\n={79}$", notices, re.MULTILINE))
    shipped = {file.name.split(".")[0] for file in (tarball / "_internal").glob("lib*.so*") if not file.is_symlink()}
    assert {name for name in shipped if name not in headings} == {"libpython3"}  # under "Python"
