"""Running lessons against live hosts in place of their recordings."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gaai.errors import Mistake
from gaai.probe import stored
from gaai.probe.broker import Broker, Tell
from gaai.probe.differences import describe_differences
from gaai.probe.origins import Origin
from gaai.probe.recording import read_recording
from gaai.probe.settings import Hosts


@contextmanager
def probing(hosts: Hosts, origin: Origin, root: Path, tell: Tell) -> Iterator[dict[str, str]]:
    """Yield the variables for the lessons' processes; then tell where hosts and recordings differ."""
    broker = Broker(origin.open, tell)
    try:
        with broker.serving() as variables:
            yield variables
    finally:
        for scenario, heard in sorted(broker.heard.items()):
            # A live run needs no recording, and may well be on its way to mending one.
            with suppress(Mistake):
                recorded = read_recording(root / stored.file_of(scenario)).outcomes
                for line in describe_differences(scenario, recorded, heard.outcomes, hosts.index):
                    tell(line)
