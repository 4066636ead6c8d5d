"""Making a shallow, blobless, sparse checkout of one commit.

`python -m gaai.upstream.fetch REMOTE COMMIT FOLDER` does so before anything is installed.
"""

import re
import sys
from collections.abc import Collection
from pathlib import Path

from gaai.errors import CannotRun, GaaiError, Mistake
from gaai.files import exclusive
from gaai.upstream.checkout import Checkout, blob_id
from gaai.upstream.git import git, resolve, tree
from gaai.upstream.lock import Lock, read_lock

_MARK = ".git/gaai"
_SETTINGS = {
    "core.autocrlf": "false",
    "core.longpaths": "true",
    "core.symlinks": "false",
    "core.sparseCheckout": "true",
    "core.sparseCheckoutCone": "false",
    "gc.auto": "0",
    "remote.origin.promisor": "true",
    "remote.origin.partialCloneFilter": "blob:none",
}


def is_ours(folder: Path) -> bool:
    """Whether gaai may write here: it made this checkout, or the folder holds nothing."""
    return (folder / _MARK).exists() or not any(path.is_file() for path in folder.rglob("*"))


def fetch(folder: Path, remote: str, commit: str, lock: Lock | None) -> str:
    """See that the folder holds the locked files at this commit, and say what was done."""
    current = lock if lock and lock.commit == commit else None
    ours = is_ours(folder)
    if current and not _faults(folder, current) and (not ours or resolve(folder, "HEAD") == commit):
        return f"{folder} already holds {commit[:12]}"
    if not ours:
        raise Mistake(
            f"{folder} lacks some pinned files, and gaai writes only into a checkout that it made",
            mend="unset GAAI_CHECKOUT, or move that folder away",
        )
    with exclusive(folder / _MARK):
        kept = _keep_edits(folder)
        if check_out(folder, remote, commit, lock.files if lock else ()) != commit:
            raise Mistake(f"{commit} is not a commit", mend="pin the id of a commit, not of a tag")
    if current and (faults := _faults(folder, current)):
        raise Mistake("the lock file disagrees with the commit", detail="\n".join(faults), mend="gaai pin")
    return "\n".join([*kept, f"fetched {commit[:12]} into {folder}"])


def check_out(folder: Path, remote: str, revision: str, paths: Collection[str]) -> str:
    """Check out these paths alone, and return the commit's id. Each stage can be run again after a kill."""
    folder.mkdir(parents=True, exist_ok=True)
    for stale in [*(folder / ".git").glob("*.lock"), *(folder / ".git").glob("refs/**/*.lock")]:
        stale.unlink()
    git(folder, "init", "--quiet")
    for name, value in {**_SETTINGS, "remote.origin.url": remote}.items():
        git(folder, "config", name, value)
    info = folder / ".git/info"
    info.mkdir(exist_ok=True)
    (info / "attributes").write_bytes(b"* -text -filter -ident -working-tree-encoding\n")
    patterns = ["/" + re.sub(r"([*?\[ ])", r"\\\1", path) for path in sorted(paths)]
    (info / "sparse-checkout").write_bytes("\n".join(["!/*", *patterns, ""]).encode())
    try:
        commit = revision if resolve(folder, "HEAD") == revision else _download(folder, revision)
        git(folder, "checkout", "--quiet", "--force", "--detach", commit)
    except CannotRun as error:
        raise _explain(folder, remote, revision, error) from None
    return commit


def _download(folder: Path, revision: str) -> str:
    fetching = ["fetch", "--quiet", "--no-tags"]
    if re.fullmatch(r"[0-9a-f]{7,39}", revision):
        # A remote takes full ids only, so look this one up in a list of its commits.
        git(folder, *fetching, "--filter=tree:0", "origin", "+refs/heads/*:refs/remotes/origin/*")
        revision = git(folder, "rev-parse", "--verify", f"{revision}^{{commit}}").decode().strip()
    git(folder, *fetching, "--depth=1", "--filter=blob:none", "--", "origin", revision)
    return git(folder, "rev-parse", "--verify", "FETCH_HEAD^{commit}").decode().strip()


def _explain(folder: Path, remote: str, revision: str, error: CannotRun) -> GaaiError:
    remote, detail = (re.sub(r"//[^@/\s]+@", "//", text) for text in (remote, error.detail))
    if not detail:
        return error
    try:
        git(folder, "ls-remote", "origin", "HEAD")
    except CannotRun:
        return CannotRun(
            f"the remote {remote} is out of reach",
            detail=detail,
            mend="check the network and the address; the site builds without the checkout",
        )
    return Mistake(f"{remote} did not give {revision}", detail=detail, mend="check that it has this commit")


def _faults(folder: Path, lock: Lock) -> list[str]:
    checkout, faults = Checkout(folder, lock), []
    for path in lock.files:
        try:
            checkout.read(path)
        except GaaiError as error:
            faults.append(error.headline)
    return faults


def _keep_edits(folder: Path) -> list[str]:
    """Set aside the files that differ from the commit, which the checkout would overwrite."""
    head, notes = resolve(folder, "HEAD"), []
    for path, blob in (tree(folder, head) if head else {}).items():
        file = folder / path
        if file.is_file() and (found := blob_id(file.read_bytes())) != blob:
            kept = file.replace(file.with_name(f"{file.name}.edited-{found[:7]}"))
            notes.append(f"{file} was edited; that version is now {kept.name}")
    return notes


if __name__ == "__main__":
    try:
        print(fetch(Path(sys.argv[3]), sys.argv[1], sys.argv[2], read_lock(Path.cwd())))
    except GaaiError as failure:
        print(failure, file=sys.stderr)
        sys.exit(failure.exit_code)
    except KeyboardInterrupt:
        sys.exit(130)
