"""A command whose values may begin with a dash, as `-5%` and a Markdown list do."""

import re

import click

_OPTION = re.compile(r"--|--?[A-Za-z][A-Za-z-]*(=.*)?", re.DOTALL)
_SHIELD = "\0"  # no real argument can hold one


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click would read `- keep the names` as a row of short options, `-h` among them."""
        shielded = [_SHIELD + arg if arg.startswith("-") and not _OPTION.fullmatch(arg) else arg for arg in args]
        try:
            rest = super().parse_args(ctx, shielded)
        except click.UsageError as error:
            error.message = error.message.replace(_SHIELD, "")  # type: ignore[misc]
            raise
        for name, value in ctx.params.items():
            if isinstance(value, str):
                ctx.params[name] = value.removeprefix(_SHIELD)
            elif isinstance(value, tuple):
                ctx.params[name] = tuple(each.removeprefix(_SHIELD) for each in value)
        return rest
