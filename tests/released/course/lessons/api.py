import base64
import os
import sys
from dataclasses import dataclass

from faces import FACES

from gaai import command, diagram, picture, pinned, replayed, setting, shared, step, table, view

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


@dataclass
class Roll:
    first: int
    second: int


@shared
def rolls():
    replayed("recordings/old.json", commit="0" * 40, date="2026-01-02", historical=True, note="An old run.")
    return [Roll(first, second) for first in FACES for second in FACES]


@step
def figures():
    print(f"{setting('sides')} sides, rolled in 12 ms, id 7f3a")
    print("the key is", os.environ.get("WEATHER_API_KEY"), "and not", os.environ.get("OTHER_API_KEY"))
    return {
        "outcomes": len(rolls()),
        "last": rolls()[-1],
        "share": 0.25,
        "fair": True,
        "nothing": None,
        "winners": ["a_b", "<c>"],
        "by_name": {"z": 1, "a": 2},
        "markup": "*starred*",
        "word": "dice",
    }


@step
def terminal():
    print("== not a title")
    print("\x1b[32mgreen\x1b[0m", file=sys.stderr)
    print("50%\r100%")
    print("no line end", end="")


@step
def rich():
    table(["total", "ways"], [(total, total - 1) for total in range(2, 12)], caption="Totals")
    table(["a"], [[None]], text="an empty cell")
    picture('<svg viewBox="0 0 1 1"></svg>', alt="From text")
    picture("lessons/dot.svg", alt="From a file")
    picture(PNG, alt="From bytes")
    diagram("flowchart LR; page --> site")
    diagram("flowchart LR; a --> b", text="a leads to b")
    view("card", {"title": "**bold** <i>", "lines": "one\ntwo"}, text="a card")


@step
def commands():
    said = command(["git", "hash-object", "words.txt"], cwd="data")
    command("exit 3", status=3)
    return {"blob": said[:7]}


@step
def studied():
    print(pinned.read("src/limits.py"), end="")
    print(pinned.read_bytes("README.md"), pinned.exists("README.md"), pinned.exists("absent.txt"))
    print(pinned.commit())
