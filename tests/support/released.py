"""The files and output of the released commits, and what it means for a later output to keep them."""

import json

from tests.support.cli import PROJECT


class Release:
    def __init__(self, commit):
        self.commit = commit
        self.folder = PROJECT / "tests" / "released" / commit

    def json(self, name):
        return json.loads((self.folder / name).read_bytes())

    def replay_commands(self, cli, state, **names):
        for line, status in self.json("exit-statuses.json")[state]:
            cli(*line.format(**names).split(), status=status)


RELEASES = FIRST, SECOND, LAST = Release("bfbf30d"), Release("7ae9dbf"), Release("9b1b266")


def losses(old, new, path=""):
    """Where `new` lacks a key or a value of `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [lost for key in old for lost in losses(old[key], new.get(key, ...), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list | tuple) and len(old) == len(new):
        return [lost for n, pair in enumerate(zip(old, new, strict=True)) for lost in losses(*pair, f"{path}[{n}]")]
    return [] if old == new else [path]


def shape_of(value, path=""):
    """Each key's path with the type of its value, wherever that is not null."""
    if isinstance(value, dict):
        return {each for key, item in value.items() for each in {f"{path}.{key}"} | shape_of(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {each for item in value for each in shape_of(item, f"{path}[]")}
    return set() if value is None else {f"{path}: {type(value).__name__}"}
