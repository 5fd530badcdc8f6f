import asyncio
from contextlib import AsyncExitStack, closing

from ui.app import close_fully


def test_a_second_request_to_quit_does_not_cut_the_closing_short():
    closed, stack = [], AsyncExitStack()
    with closing(asyncio.new_event_loop()) as loop:
        stack.callback(closed.append, "the last part")
        stack.push_async_callback(asyncio.sleep, 0.01)
        stack.callback(loop.stop)
        close_fully(loop, stack)
    assert closed == ["the last part"]
