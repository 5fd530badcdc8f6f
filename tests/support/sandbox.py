"""An environment in which every per-user folder lies inside a scratch one."""


def sandbox_environment(folder):
    (folder / "runtime").mkdir(mode=0o700, parents=True, exist_ok=True)
    paths = {
        "HOME": folder,
        "USERPROFILE": folder,
        "XDG_CONFIG_HOME": folder / "config",
        "XDG_DATA_HOME": folder / "data",
        "XDG_STATE_HOME": folder / "state",
        "XDG_CACHE_HOME": folder / "cache",
        "XDG_RUNTIME_DIR": folder / "runtime",
        "WIN_PD_OVERRIDE_APPDATA": folder / "config",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": folder / "data",
        "DSH_COMPACT_DIR": folder / "app",
    }
    return {name: str(path) for name, path in paths.items()} | {
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder / 'no-bus'}",
        "LANG": "C.UTF-8",
    }
