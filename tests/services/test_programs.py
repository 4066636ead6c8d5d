"""A recording stands only for the program that gave it, and gives way only to one as good."""

import json
import shutil
import sys

import pytest

from gaai.engine import load_course, run_lessons
from gaai.engine.running.real_services import RealServices
from gaai.engine.running.service_programs import Snapshot
from gaai.services.comparing import Comparison
from gaai.services.exchanges import HttpExchange, HttpReply, HttpRequest, ServiceRecording
from tests.throwaway import Throwaway

COMMAND = f'"{sys.executable}" server.py {{port}} visits.json'
SERVER = """
import http.server, os, pathlib, sys
from shop.prices import PRICE

class Shop(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        pathlib.Path(sys.argv[2]).write_text("[1]")
        self.send_response(429 if os.path.exists("busy") else 200)
        self.end_headers()
        self.wfile.write(PRICE)

http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
"""


def record(course):
    loaded = load_course(course.root)
    services = RealServices(loaded)
    (result,) = run_lessons(loaded, loaded.select(["a"]), services=services)
    assert not (result.problems or result.skipped)
    services.write(["a"], lambda _: None)
    return json.loads(course.read("recordings/shop/a.json"))


@pytest.fixture
def shop(course):
    course.write("server.py", SERVER)
    course.write("shop/prices.py", 'PRICE = b"10"\n')
    course.write("visits.json", "[]")
    course.configure(services={"shop": {"command": COMMAND}})
    course.step('import urllib.request; print(urllib.request.urlopen(service("shop")).read())')
    return course


def test_an_edit_of_the_program_outdates_its_recording_even_for_the_cache(shop):
    before = record(shop)
    assert [shop.result(reuse=True).cached for _ in range(2)] == [False, True]
    shop.edit("shop/prices.py", "\n", "  # euros\n")
    stale = shop.result(reuse=True)
    (problem,) = stale.problems
    assert problem.message.endswith("was recorded: shop/prices.py") and problem.mend == "gaai record a"
    assert (
        "content",
        str(shop.root / "shop/prices.py"),
    ) in stale.observed.inputs  # which the preview watches
    after = record(shop)
    assert after["exchanges"] == before["exchanges"] and shop.result().problems == []
    shop.configure(services={"shop": {"command": COMMAND, "env": {"TAX": "20"}}})
    (shop.root / "server.py").unlink()
    assert shop.result().problems[0].message.endswith("its env setting, server.py")


def test_a_clone_with_other_line_ends_state_and_lessons_passes(shop, tmp_path):
    record(shop)
    clone = Throwaway(shutil.copytree(shop.root, tmp_path / "clone", ignore=shutil.ignore_patterns(".gaai")))
    clone.configure(
        services={"shop": {"command": COMMAND, "note": "A shop.", "limits": {"reply_seconds": 9}}}
    )
    clone.edit("server.py", "\n", "\r\n")
    clone.write("visits.json", "[2]")
    clone.step("print(2)", name="b")
    assert clone.result().outputs["one"].text == "b'10'\n"


def test_a_password_that_is_edited_in_the_lesson_needs_a_new_recording(shop):
    shop.step('import httpx; print(httpx.get(service("shop"), auth=("ann", "right")).status_code)')
    record(shop)
    shop.edit("lessons/a.py", "right", "wrong")
    assert "only with another credential" in shop.result().problems[0].message


def test_what_a_variable_stands_for_is_no_part_of_the_program(course, monkeypatch):
    course.write("mkdocs.yml", "site_name: A\nplugins: [gaai: {services: {a: {url: !ENV SHOP}}}]\n")
    programs = []
    for url in ("http://one.invalid", "http://two.invalid"):
        monkeypatch.setenv("SHOP", url)
        programs.append(Snapshot(load_course(course.root), "a").program())
    assert programs[0] == programs[1] and list(programs[0].settings) == ["url"]


UNRELATED = [
    "app.py",
    "notes.txt",
    "lessons/b.py",
    "lessons/b.rb",
    "data/b.csv",
    "shop.db",
    "local.json",
    "cart.json",
]


@pytest.mark.parametrize(
    ("service", "files"),
    [
        (
            "rm -f shop.db && .venv/bin/python -m uvicorn api.main:app --port {port}",
            {
                "api/__init__.py": "",
                "api/main.py": "from . import tax\nopen('local.json'); open('shop.db'); Path('data')",
                "api/tax.py": "def late():\n    import rates\n    open('data/rates.json')",
                "rates.py": "CART = HERE / 'cart.json'\ndef save(): json.dump(cart, open(CART, 'w'))",
                "data/rates.json": "",
            },
        ),
        (
            "python -m api",
            {
                "api/__init__.py": "",
                "api/__main__.py": "import_module(f'plugins.{name}')",
                "plugins/a.py": "",
            },
        ),
        (
            "cd 'my api' && python main.py",
            {"my api/main.py": "import tax; Loader('views')", "my api/tax.py": "", "my api/views/a.html": ""},
        ),
        (
            "./start.sh",
            {
                "start.sh": "# not app.py\nexec python main.py --config=shop.toml",
                "main.py": "",
                "shop.toml": "",
            },
        ),
        (
            "npm start",
            {
                "package.json": '{"scripts": {"start": "node web/main.js"}}',
                "web/main.js": "require('./tax'); import x from '../lib/index.js'",
                "web/tax.js": "const file = 'cart.json'\nfs.writeFileSync(file, cart)",
                "lib/index.js": "",
            },
        ),
        ("go run ./api", {"api/main.go": "", "api/tax/tax.go": ""}),
        ("ruby server.rb", {"server.rb": "", "lib/tax.rb": ""}),
        ("python -m http.server {port} --directory public", {"public/a.txt": ""}),
        (
            {"command": "python main.py", "env": {"PYTHONPATH": "lib"}},
            {"main.py": "import tax", "lib/tax.py": ""},
        ),
        ({"command": "python app.py", "program": ["api", "*.dat"]}, {"api/a.bin": "", "prices.dat": ""}),
    ],
)
def test_which_files_are_the_program(course, service, files):
    others = [*UNRELATED, ".venv/bin/python"]
    for name, content in (dict.fromkeys(others, "") | {".gitignore": "local.json"} | files).items():
        course.write(name, content)
    course.configure(services={"a": service if isinstance(service, dict) else {"command": service}})
    assert list(Snapshot(load_course(course.root), "a").program().files) == sorted(files)


@pytest.mark.slow
def test_a_rate_limit_replaces_a_recording_only_when_allowed(shop):
    shop.step('import httpx; print(httpx.get(service("shop")).status_code)')
    before = record(shop)
    shop.write("busy", "")
    refused = shop.gaai("record")
    assert refused.code == 3 and "GET /: HTTP 429, recorded as 200" in refused.err
    assert json.loads(shop.read("recordings/shop/a.json")) == before
    shop.ok("record", "--allow-errors")
    shop.ok("record")
    assert shop.result().outputs["one"].text == "429\n"


def answered(*replies):
    exchanges = [
        HttpExchange(
            request=HttpRequest(method="GET", path=path), reply=HttpReply(status=status, headers=headers)
        )
        for path, status, *headers in replies
    ]
    return ServiceRecording(version=2, provenance={"commit": "", "date": "", "host": ""}, exchanges=exchanges)


@pytest.mark.parametrize(
    ("new", "is_worse"),
    [
        ([("/a", 503)], True),
        ([("/a", 401)], True),
        ([("/a", 429), ("/a", 200)], True),
        ([("/new", 500)], True),
        ([("/new", 403, "X-RateLimit-Remaining: 0")], True),
        ([("/broken", 429)], True),
        ([("/a", 404), ("/new", 403), ("/broken", 500)], False),
        ([("/broken", 200)], False),
    ],
)
def test_which_replies_are_worse_than_the_recorded_ones(new, is_worse):
    compared = Comparison(answered(("/a", 200), ("/broken", 500)), answered(*new), [])
    assert bool(compared.failures()) == is_worse
