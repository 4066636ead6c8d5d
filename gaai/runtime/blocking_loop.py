"""An event loop for Pyodide, whose own can't be waited for in every browser, and has no sockets to watch."""

import asyncio
import time


class BlockingLoop(asyncio.BaseEventLoop):
    """It sleeps until its next timer. It runs in a worker, so the page goes on."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> None:
        time.sleep(0.05 if timeout is None else timeout)

    def _process_events(self, events: None) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


def use_blocking_loops() -> None:
    """Let `asyncio.run`, and an `await` in a cell, work as they do outside a browser."""
    asyncio._set_running_loop(None)
    vars(asyncio.events)["new_event_loop"] = BlockingLoop
    vars(asyncio)["run"] = asyncio.runners.run
