"""The files and output of the released commit, and what it means for a later output to keep them."""

import json

from tests.support.cli import PROJECT

RELEASED = PROJECT / "tests" / "released" / "bfbf30d"


def released_json(name):
    return json.loads((RELEASED / name).read_bytes())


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


def replay_commands(cli, state, **names):
    for line, status in released_json("exit-statuses.json")[state]:
        cli(*line.format(**names).split(), status=status)
