import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from gaai.errors import Mistake, Unavailable
from gaai.upstream.checkout import Checkout, Repository
from gaai.upstream.citations import Citations
from gaai.upstream.fetch import fetch
from gaai.upstream.folders import PrivateCopy
from gaai.upstream.lock import Anchor, Lock, read_lock, write_lock

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 8\n"
LINKS = {
    "alias.py": "lib/a.py",
    "shortcut": "lib/a/",
    "lib/same.py": "a.py",
    "lib/tool": "../tool.sh",
    "lib/more": "../data",
    "data/back": "../lib",
    "bad/out": "../../outside",
    "absolute": "/outside",
    "loop": "loop",
}


@pytest.fixture
def repository(upstream):
    """Its names sort differently as files and as folders. Git's index takes the modes on any system."""
    files = {"lib/a.py": "A\n", "lib/a/b.py": "B\n", "lib/a-é.txt": "", "lib/run.sh": "", "tool.sh": "T\n"}
    upstream.git("config", "core.symlinks", "false")
    upstream.commit({**files, **LINKS, "big/d.csv": POINTER})
    modes = dict.fromkeys(LINKS, "120000") | {"lib/run.sh": "100755", "tool.sh": "100755"}
    entries = [f"{mode},{upstream.git('rev-parse', f'HEAD:{path}')},{path}" for path, mode in modes.items()]
    entries.append(f"160000,{'1' * 40},vendor/sub")
    upstream.git("update-index", "--add", *(word for entry in entries for word in ("--cacheinfo", entry)))
    upstream.git("commit", "--quiet", "--no-gpg-sign", "--message", "Modes")
    return Repository(upstream.folder, Lock(upstream.git("rev-parse", "HEAD")))


def fetched(repository, tmp_path):
    """What a new clone has after `gaai fetch`, if the course used what the repository was asked for."""
    write_lock(tmp_path, repository.used)
    lock = read_lock(tmp_path)
    assert lock == repository.used
    fetch(tmp_path / "checkout", repository.folder.as_uri(), lock.commit, lock)
    return Checkout(tmp_path / "checkout", lock)


def test_a_folder_is_locked_by_its_tree_id_in_a_version_that_older_releases_refuse(
    repository, upstream, tmp_path
):
    repository.read("lib/a.py")
    write_lock(tmp_path, repository.used)
    assert json.loads((tmp_path / "gaai.lock").read_bytes())["version"] == 1
    repository.read_folder("lib")
    write_lock(tmp_path, repository.used)
    stored = json.loads((tmp_path / "gaai.lock").read_bytes())
    assert (stored["version"], stored["folders"]) == (2, {"lib": upstream.git("rev-parse", "HEAD:lib")})


def test_the_root_is_a_folder_too(upstream, tmp_path):
    repository = Repository(upstream.folder, Lock(upstream.pin))
    blobs = repository.read_folder(".")
    assert repository.used.folders == {".": upstream.git("rev-parse", "HEAD^{tree}")}
    assert fetched(repository, tmp_path).read_folder(".") == blobs


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_copy_has_its_modes_and_its_links_and_what_they_lead_to(repository, tmp_path):
    PrivateCopy(repository, tmp_path / "first").add("lib/")
    lib = PrivateCopy(fetched(repository, tmp_path), tmp_path / "second").add("lib")
    texts = [
        (lib / name).read_text() for name in ("same.py", "tool", "more/my [words].txt", "more/back/a.py")
    ]
    assert texts == ["A\n", "T\n", "alpha\n", "A\n"]
    assert [os.access(lib / name, os.X_OK) for name in ("run.sh", "tool", "a.py")] == [True, True, False]


def test_a_changed_folder_is_never_used_and_a_fetch_mends_it_and_loses_nothing(repository, tmp_path):
    blobs = repository.read_folder("lib")
    checkout = fetched(repository, tmp_path)
    lib = checkout.folder / "lib"
    (lib / "__pycache__").mkdir()
    (lib / "__pycache__/a.pyc").touch()
    assert checkout.read_folder("lib") == blobs
    (lib / "a/b.py").unlink()
    with pytest.raises(Unavailable, match=r"lacks lib/a/b\.py"):
        checkout.read_folder("lib")
    (lib / "a.py").write_text("edited")
    (lib / "new.py").write_text("added")
    with pytest.raises(Mistake) as raised:
        checkout.read_folder("lib")
    assert raised.value.detail == "lib/a.py was edited\nlib/a/b.py is missing\nlib/new.py was added"
    shutil.copytree(lib, tmp_path / "plain/lib")
    with pytest.raises(Mistake, match="not the locked folder"):
        Checkout(tmp_path / "plain", checkout.lock).read_folder("lib")
    assert fetched(repository, tmp_path).read_folder("lib") == blobs
    assert sorted(path.read_text() for path in checkout.folder.rglob("*.edited-*")) == ["added", "edited"]


def test_links_are_followed(repository, tmp_path):
    for checkout in (repository, None):
        checkout = checkout or fetched(repository, tmp_path)
        assert (checkout.read("alias.py"), checkout.read("shortcut/b.py")) == (b"A\n", b"B\n")
        citations = Citations(checkout, locking=checkout is repository)
        assert citations.resolve(Anchor("alias.py", "A")).place.path == "lib/a.py"


def test_what_the_commit_does_not_hold_is_refused_by_name(repository, tmp_path):
    copy = PrivateCopy(repository, tmp_path / "copy")
    for ask, path, message in [
        (repository.read, "big/d.csv", "big/d.csv is kept in Git LFS"),
        (copy.add, "big", "big/d.csv is kept in Git LFS"),
        (repository.exists, "vendor/sub/a.py", "vendor/sub is a submodule"),
        (repository.glob, "vendor/sub/*.py", "vendor/sub is a submodule"),
        (copy.add, "vendor", "vendor/sub is a submodule"),
        (copy.add, "bad", "bad/out is a link that leads out"),
        (repository.read, "absolute", "absolute is a link that leads out"),
        (repository.read, "loop", "loop is a link that leads round in a circle"),
        (copy.add, "tool.sh", "has no folder tool.sh"),
        (copy.add, "../lib", "not a path inside"),
        (Checkout(tmp_path, Lock("")).glob, "*", r"\* is not in gaai.lock"),
    ]:
        with pytest.raises(Mistake, match=message):
            ask(path)
    citations = Citations(repository, locking=True)
    assert citations.resolve(Anchor("d.csv")).text is None
    with pytest.raises(Mistake, match="Git LFS"):
        citations.resolve(Anchor("d.csv", "size"))


def test_a_listing_comes_from_the_lock_and_needs_no_checkout(repository, tmp_path):
    listings = {
        "*.py": ["alias.py"],
        "lib/**/*.py": ["lib/a.py", "lib/a/b.py", "lib/same.py"],
        "**/[b-c].p?": ["lib/a/b.py"],
        "big/**": ["big/d.csv"],
        "shortcut/*": ["shortcut/b.py"],
        "nothing/*": [],
    }
    assert {pattern: repository.glob(pattern) for pattern in listings} == listings
    absent = Checkout(tmp_path / "absent", repository.used)
    assert {pattern: absent.glob(pattern) for pattern in listings} == listings


def test_version_2_as_it_was_first_written_opens_and_is_written_the_same(repository, tmp_path):
    """Never make version_2/gaai.lock again."""
    sample = Path(__file__).with_name("version_2")
    repository.read_folder("lib")
    repository.glob("lib/*.py")
    repository.exists("absent")
    Citations(repository, locking=True).resolve(Anchor("alias.py", "A"))
    stored = read_lock(sample)
    assert stored == replace(repository.used, commit=stored.commit)
    write_lock(tmp_path, stored)
    assert (tmp_path / "gaai.lock").read_bytes() == (sample / "gaai.lock").read_bytes()
