"""An audit of the check itself: change one thing that a reader sees, and it must fail.

Each case is code that reads `v`, with values for it. A seed picks the accepted value and its mutant. The
values lie in a data file, so the code stays the same, and all cases of a kind share a lesson and its runs.
"""

import random

import nbformat
import pytest

from gaai.engine import load_course
from gaai.engine.checking.drift import compare

SEED = 8
HASHES = ["9e107d9d372bb6826bd81d3542a419d6", "e4d909c290d0fb1ca068ffaddf22cbd0"]
UUIDS = ["1b4e28ba-2fa1-41d2-883f-0016d3cca427", "6fa459ea-ee8a-4ca4-894e-db77e160355e"]
COLOURS = ["red", "green", "#123456"]
ORDERS = [["red", "blue"], ["blue", "red"]]
SETUP = """
import io, uuid
import numpy as np, pandas as pd
from IPython.display import HTML, Markdown, Math
from PIL import Image
from gaai import *
values = eval(open("values.txt").read())
def image(*frames, kind="png", **options):
    more = {"save_all": True, "append_images": frames[1:]} if frames[1:] else {}
    frames[0].save(file := io.BytesIO(), kind, **more, **options)
    picture(file.getvalue(), alt="An image")
class Segment:
    def __init__(self, start): self.start = start
    def __repr__(self): return f"<Segment at {self.start}>"
"""
PYPLOT = "import matplotlib.pyplot as plt, matplotlib.colors, matplotlib.offsetbox"

TEXT = {
    "word": ("print(v)", ["one", "One", "one "]),
    "stderr": ("import sys; print(v, file=sys.stderr)", [1, 2]),
    "colour": ("print(f'\\x1b[{v}mok\\x1b[0m')", [31, 32, 1, 41]),
    "coloured_number": ("print(v)", ["\x1b[31m1\x1b[0m 2", "1 \x1b[31m2\x1b[0m"]),
    "address_in_string": ("{'entry': f'code at {v}'}", ["0x08000000", "0x20000000"]),
    "repr_in_string": ("f'<Foo object at {v}>'", ["0x7f0000001008", "0x7f0000002008"]),
    "address_as_data": ("Segment(v)", ["0x08000000", "0x20000000"]),
    "like_a_cell": ("print(v)", ["<cell-phone>", "<cell-wall>"]),
    "figure": ("number = v", [1, 2, True, "1"]),
    "table": ("table(['a'], [[v]], text='a table')", HASHES),
    "caption": ("table(['a'], [[1]], caption=v)", ["Wins", "Losses"]),
    "diagram": ("diagram(f'flowchart LR; a --> {v}', text='a diagram')", ["b", "c"]),
    "view": ("view('badge', {'status': v}, text='a badge')", [200, 500]),
    "hash_in_frame": ("pd.DataFrame({'md5': [v]})", HASHES),
    "uuid_in_styler": ("pd.DataFrame({'id': [v]}).style", UUIDS),
    "styler_colour": ("pd.DataFrame([1]).style.map(lambda _: f'color: {v}')", COLOURS),
    "address_in_frame": ("pd.DataFrame([f'code at {v}'])", ["0x08000000", "0x20000000"]),
    "hash_in_link": ("HTML(f'<a href=\"https://example.org/?id={v}\">it</a>')", HASHES),
    "hash_as_id_and_text": ("HTML(f'<p id=\"{v}\">{v}</p>')", HASHES),
    "hash_in_script": ('HTML(f\'<script>draw({{"id": "{v}"}})</script>\')', UUIDS),
    "hash_beside_html": ("print(v); HTML('<b>b</b>')", HASHES),
    "markdown": ("Markdown(v)", ["*a*", "**a**"]),
    "formula": ("Math(v)", ["x^2", "x_2"]),
    "svg": ("picture(f'<svg><rect fill=\"{v}\"/></svg>', alt='A box')", COLOURS),
    "alt": ("picture('<svg/>', alt=v)", ["Up", "Down"]),
    "png": ("image(Image.new('RGB', (2, 2), v))", COLOURS),
    "deep_png": ("image(Image.new('I;16', (2, 2), v))", [1000, 60000]),
    "gif_pace": ("image(*(Image.new('L', (2, 2), n) for n in (0, 99)), kind='gif', duration=v)", [50, 900]),
    "replay_note": ("replayed('r.json', commit='', date='2026-01-01', note=v)", ["Good", "Bad"]),
    "replay_date": ("replayed('r.json', commit='', date=v)", ["2026-01-01", "2026-02-01"]),
    "replay_commit": ("replayed('r.json', commit=v * 40, date='2026', historical=True)", ["a", "b"]),
    "replay_at_all": ("if v: replayed('r.json', commit='', date='2026')", [False, True]),
}
UNDER_TOLERANCE = {
    "float": ("print(v)", [0.5, 0.6]),
    "count": ("print(v, 0.5)", [10000, 10001, 10002]),
    "figure": ("number = {'rows': v, 'mean': 0.5}", [10000, 10001]),
    "table": ("table(['year'], [[v]], text='years')", [2024, 2025]),
    "frame": ("pd.DataFrame({'year': [v, None]})", [2024, 2025]),
    "space": ("print(v, 0.5)", ["now here", "nowhere"]),
    "plotted_year": ("plt.plot([v, 2030], [0.5, 0.7]);", [2024, 2025]),
    "bar_year": ("plt.bar([v], [0.5]);", [2024, 2025]),
    "count_among_many": ("plt.plot([v, *range(9000, 10000)]);", [9500, 9501]),
    "count_in_title": ("plt.title(f'n = {v}');", [1000000, 1000001]),
}
PLOTS = {
    "point": ("plt.plot([1, v, 3])", [1.5, 2, 2.5]),
    "line_colour": ("plt.plot([1, 2], color=v)", COLOURS),
    "line_width": ("plt.plot([1, 2], lw=v)", [1, 5]),
    "line_form": ("plt.plot([1, 2], v)", ["-", "--", "o", "s"]),
    "line_steps": ("plt.step([1, 2], [1, 2], where=v)", ["pre", "post"]),
    "line_marker_size": ("plt.plot([1, 2], 'o', ms=v)", [2, 20]),
    "line_alpha": ("plt.plot([1, 2], alpha=v)", [0.1, 0.9]),
    "dot_colours": ("plt.scatter([1, 2], [1, 2], c=v)", ORDERS),
    "many_dot_colours": ("plt.scatter(range(50), range(50), c=v * 25)", ORDERS),
    "dot_edges": ("plt.scatter([1, 2], [1, 2], edgecolors=v)", ORDERS),
    "dot_sizes": ("plt.scatter([1, 2], [1, 2], s=v)", [[9, 90], [90, 9]]),
    "dot_shape": ("plt.scatter([1, 2], [1, 2], marker=v)", ["o", "s", "^"]),
    "dot_alphas": ("plt.scatter([1, 2], [1, 2], c=[1, 2], alpha=v)", [[0.1, 1], [1, 0.1]]),
    "solid_dots": ("plt.subplot(projection='3d').scatter([1, 2], [1, 2], [1, 2], c=v)", ORDERS),
    "bar_colours": ("plt.bar(['a', 'b'], [1, 2], color=v)", ORDERS),
    "hatch": ("plt.bar(['a'], [1], hatch=v)", ["/", "o"]),
    "rule_widths": ("plt.vlines([1, 2], 0, 1, lw=v)", [[1, 5], [5, 1]]),
    "colour_map": ("plt.imshow([[1, 2]], cmap=v)", ["RdBu", "RdBu_r"]),
    "colour_scale": ("plt.imshow([[1, 5, 9]], norm=v)", ["linear", "log"]),
    "text_colour": ("plt.text(0, 0, 'a', color=v)", COLOURS),
    "annotation": ("plt.annotate('a', (0, 0), (v, 1), arrowprops={})", [0.2, 0.8]),
    "corner_text": ("plt.gca().add_artist(matplotlib.offsetbox.AnchoredText(v, loc=1))", ["a", "b"]),
    "table_colours": ("plt.table([[1, 2]], cellColours=[v])", ORDERS),
    "legend_key": ("plt.legend([plt.Line2D([], [], color=v)], ['a'])", COLOURS),
    "tick_unit": ("plt.gca().yaxis.set_major_formatter(lambda y, _: f'{y} {v}')", ["kg", "lb"]),
    "tick_places": ("plt.xticks([v], ['peak'])", [0.2, 0.8]),
    "second_axis": ("plt.gca().secondary_xaxis('top').set_xlabel(v)", ["km", "miles"]),
    "subfigure": ("(part := plt.figure().subfigures()).subplots(); part.suptitle(v)", ["a", "b"]),
}
SESSIONS = {
    "which_prompt": (">>> if v: print(1)\n>>> if not v: print(1)", [False, True]),
    "beside_typed": (">>> print('typed')\n...\n>>> v", [1, 2]),
}
TIMED = {
    "time": ("%%time\nprint(v)", [0.97, 0.12]),
    "time_value": ("%time v", [1, 2]),
    "beside_timeit": ("%timeit -n 3 -r 2 pass\nv", [1, 2]),
    "beside_prun": ("%prun sorted(range(9999))\nv", [1, 2]),
    "timed_table": ("%time pd.DataFrame([v])", [1, 2]),
}
# The changes that docs/manual/cells.md lists as accepted on purpose, with their cells' options.
ACCEPTED = {
    "varies": ("varies", "print(v)", [1, 2]),
    "float": ("tolerance=1e-3", "print(v); plt.plot([1, v], [v * 1e6, 1]);", [3.0, 3.0001]),
    "coloured_float": ("tolerance=1e-3", "print(f'\\x1b[31m{v}\\x1b[0m')", [0.5, 0.50001]),
    "address": ("", "[object() for _ in range(v)][-1], np.random.default_rng(), lambda: 0", [1, 999]),
    "address_in_frame": ("", "pd.DataFrame([[object() for _ in range(v)][-1]])", [1, 999]),
    "ids": ("", "display(pd.DataFrame([1]).style, HTML(f'<p id=\"a-{uuid.uuid4()}\">a</p>'))", [1, 2]),
    "font": (
        "",
        "plt.rc('font', size=v); plt.bar(['a'], [1], label='a'); plt.plot([1], 'o', label='b');"
        "plt.legend(); plt.suptitle('A'); plt.tight_layout()",
        [8, 20],
    ),
    "compression": ("", "image(Image.new('L', (40, 40)), compress_level=v)", [0, 9]),
    "redrawn": ("", "print(v, end='\\r'); print('done')", [1, 2]),
}


def write_page(course, cases, options, language="python"):
    def cell(name, code):
        figures = "figures=number" if code.startswith("number =") else ""
        prompt = ">>> " if language == "pycon" else ""
        header = f"{language} run name={name} {options(name)} {figures}"
        return f"~~~{header}\n{prompt}v = values[{name!r}]\n{code}\n~~~\n"

    cells = [cell(name, code) for name, (code, _) in cases.items()]
    course.cells("\n".join([f"~~~python run\n{SETUP}{PYPLOT}\n~~~\n", *cells]))


def survivors(course, cases):
    """The cases whose mutant passes. Before any is made, all must pass."""
    draw = random.Random(SEED)
    pairs = {name: draw.sample(values, 2) for name, (_, values) in cases.items()}

    def give(side):
        for file in ("values.txt", "lessons/values.txt"):
            course.write(file, repr({name: pair[side] for name, pair in pairs.items()}))

    give(0)
    course.accept()
    assert course.problems() == []
    give(1)
    result = course.result()
    assert result.problems == []
    caught = {problem.step for problem in compare(load_course(course.root), result).problems}
    steps = result.steps[-len(cases) :]
    return [name for name, step in zip(cases, steps, strict=True) if step.name not in caught]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cases", "options", "language"),
    [
        pytest.param(TEXT, "", "python", id="outputs"),
        pytest.param(UNDER_TOLERANCE, "tolerance=1e-3", "python", id="under a tolerance"),
        pytest.param({name: (f"{code};", v) for name, (code, v) in PLOTS.items()}, "", "python", id="plots"),
        pytest.param(SESSIONS, "", "pycon", id="sessions"),
    ],
)
def test_no_mutant_of_a_cells_output_survives(course, cases, options, language):
    write_page(course, cases, lambda _: options, language)
    assert survivors(course, cases) == []


def test_no_mutant_of_a_timed_cells_result_survives(course):
    course.configure(notebooks=["lessons/*.ipynb"])
    codes = [SETUP, *(code.replace("v", f"values[{name!r}]") for name, (code, _) in TIMED.items())]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in codes])
    course.write("lessons/a.ipynb", nbformat.writes(notebook).encode())
    assert survivors(course, TIMED) == []


def test_no_mutant_of_a_runners_output_survives(course):
    cases = {
        "text": ("print(v)", [1, 2]),
        "figure": ("return {'n': v}", [1, 2]),
        "command": ("command(['echo', v])", ["a", "b"]),
        "like_a_temporary_file": ("print('/tmp/tmpl_report' if v else '/tmp/tmpl_letter')", [0, 1]),
    }
    steps = (
        f"@step\ndef of_{name}():\n    v = values[{name!r}]\n    {code}\n"
        for name, (code, _) in cases.items()
    )
    course.lesson("values = eval(open('values.txt').read())\n" + "".join(steps), page="")
    assert survivors(course, cases) == []


@pytest.mark.slow
def test_the_changes_that_are_accepted_on_purpose_survive(course):
    cases = {name: (code, values) for name, (_, code, values) in ACCEPTED.items()}
    write_page(course, cases, lambda name: ACCEPTED[name][0])
    assert survivors(course, cases) == list(cases)


def test_a_picture_that_changes_with_the_text_is_told_too(course):
    course.step("print(1); picture('<svg>1</svg>', alt='A sign')")
    course.accept()
    course.edit("lessons/a.py", "1", "2")
    assert [each.message.split(" of ")[0] for each in course.problems()] == [
        "changed: the text",
        "changed: the views",
    ]


CRASH = "python -c \"print('header', flush=True); 1 / 0\""
HIDDEN_FAILURES = [
    "$ python -m no_such_tool\n...",
    "$ false\n...",
    f"$ {CRASH}\nheader\n...",
    f"$ {CRASH} | cat\n...",
    "$ cat no-such-file | sort\n...",
    "$ echo a | sh -c 'kill -KILL $$' | sort # in silence\n...",
    "$ cat no-such-file | wc -l\n...\n0",
    "$ echo 'usage: tool'; echo 'tool: error: no flag'; false\nusage: tool\n...",
    "$ echo '1 failed, 5 passed'; false\n... passed",
    "$ echo '0 errors'; echo Killed; false\n0 errors\n...",
]
SHOWN_FAILURES = [
    "$ echo 0; false\n0",
    "$ yes | head -3\n...",
    "$ echo a | grep b | wc -c | tr -d ' '\n0\n$ echo $?\n0",
    "$ cat no-such-file | sort\ncat: ...",
    "$ set -v\n$ echo a | cat\necho a | cat\na\n$ set +v",
    "$ cat no-such-file\ncat: ...",
    "$ echo 'error: bad flag'; echo more; false\nerror: bad flag\n...",
    "$ echo eins; echo 'Datei fehlt'; false\n...\nDatei fehlt",
    f"$ {CRASH}\nheader\nTraceback (most recent call last):\n  ...\nZeroDivisionError: ...",
    f"$ {CRASH}\n...\nZeroDivisionError: division by zero",
]
TRACEBACK = "Traceback (most recent call last):\n  ...\n"


def test_typed_output_passes_a_failure_only_if_it_shows_it(course):
    hidden = [
        *(f"console run\n{code}" for code in HIDDEN_FAILURES),
        "console run varies\n$ cat no-such-file\nhello",
        "console run status=1\n$ (exit 2)\n...",
        f"pycon run varies\n>>> jsno\n{TRACEBACK}KeyError: 1",
    ]
    shown = [
        *(f"console run\n{code}" for code in SHOWN_FAILURES),
        "console run status=1\n$ false\n...",
        "console run status=1\n$ false | cat\n...",
        "console run varies\n$ cat no-file-$$\ncat: no-file-1: No such file or directory",
        f"pycon run varies\n>>> {{}}[id(0)]\n{TRACEBACK}KeyError: 1",
        "pycon run raises=KeyError\n>>> {}[1]\n...",
    ]
    course.cells("".join(f"~~~{cell}\n~~~\n\n" for cell in [*hidden, *shown]))
    result = course.result()
    assert [each.step for each in result.problems] == [step.name for step in result.steps[: len(hidden)]]
    assert {each.exit_code for each in result.problems} == {3} and len(result.steps) == len(hidden + shown)
