"""Getting objects from the remote: as few as its server allows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gaai.errors import CannotRun, Mistake
from gaai.files import write_if_changed
from gaai.upstream.git import ask, blobs, git, hash_of, is_full_id, resolve, without_user

_SETTINGS = {
    "core.autocrlf": "false",
    "core.hooksPath": ".git/no-hooks",
    "core.longpaths": "true",
    "core.symlinks": "false",
    "core.sparseCheckout": "true",
    "core.sparseCheckoutCone": "false",
    # Told that a commit is here, a server would take its trees and blobs to be here too.
    "fetch.negotiationAlgorithm": "noop",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "remote.origin.promisor": "true",
    "remote.origin.partialCloneFilter": "blob:none",
    "submodule.recurse": "false",
}
_FETCH = ("fetch", "--quiet", "--no-tags")
_ALL_OBJECTS = ("--batch-all-objects", "--unordered")
_NOT_THERE = re.compile("couldn't find remote ref|not our ref|invalid refspec")
_WHOLE = ".git/whole"


@dataclass(frozen=True)
class Remote:
    """The remote at `address`, as seen from a repository of gaai's own in `folder`."""

    folder: Path
    address: str

    def prepare(self, revision: str) -> None:
        """Make that repository, fit for this revision, or mend what a kill left of it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for stale in list((self.folder / ".git").rglob("*.lock")):
            if stale.is_file():
                stale.unlink()
        algorithm = hash_of(revision if is_full_id(revision) else self.greet())
        _initialise(self.folder, algorithm, {**_SETTINGS, "remote.origin.url": self.address})

    def greet(self) -> str:
        """See that the remote answers, and return the id of any of its commits."""
        try:
            return ask(self.folder, "ls-remote", "--heads", "--", self.address).partition("\t")[0]
        except CannotRun as error:
            raise self._out_of_reach(error) if error.detail else error from None

    def commit(self, revision: str) -> str:
        """Fetch a commit and its trees, and return its full id."""
        try:
            full = revision
            if re.fullmatch(r"[0-9a-f]{7,39}", revision):
                # A remote takes full ids only, so look this one up in a list of its commits.
                refs = "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"
                deepen = ["--unshallow"] if (self.folder / ".git/shallow").exists() else []
                git(self.folder, *_FETCH, *deepen, "--filter=tree:0", "origin", *refs)
                full = resolve(self.folder, revision) or revision
            git(self.folder, *_FETCH, "--depth=1", "--filter=blob:none", "--", "origin", full)
            return ask(self.folder, "rev-parse", "--verify", "FETCH_HEAD^{commit}").strip()
        except CannotRun as refusal:
            return self._fetch_everything(revision, refusal)

    def tags(self, commit: str) -> list[str]:
        """The names of the tags that stand at a commit."""
        listed = ask(self.folder, "ls-remote", "--tags", "--", self.address)
        return re.findall(rf"(?m)^{commit}\trefs/tags/([^^\n]+)", listed)

    def bring(self, commit: str, ids: Sequence[str]) -> None:
        """Fetch those of a commit's blobs that are not here yet, in one request."""
        # Asking for an object by its id would fetch it, so list those that are here.
        here = ask(self.folder, "cat-file", "--batch-check=%(objectname)", *_ALL_OBJECTS)
        if missing := set(ids).difference(here.split()):
            wanted = "".join(f"{each}\n" for each in missing).encode()
            try:
                git(self.folder, *_FETCH, "--filter=blob:none", "--stdin", "origin", stdin=wanted)
            except CannotRun as refusal:
                self._fetch_everything(commit, refusal)

    def blobs(self, commit: str, ids: Sequence[str]) -> list[bytes]:
        """The contents of these blobs of a commit."""
        self.bring(commit, ids)
        return blobs(self.folder, ids)

    def _fetch_everything(self, revision: str, refusal: CannotRun) -> str:
        """Do without ids, filters and depths, which a server may refuse. Return the revision's commit."""
        if not refusal.detail:  # git is missing, or gave no answer
            raise refusal
        address, whole = without_user(self.address), self.folder / _WHOLE
        try:
            head = ask(self.folder, "ls-remote", "origin", "HEAD").partition("\t")[0]
            if not _NOT_THERE.search(refusal.detail):
                # In a repository of its own, since git never asks again for a commit that it has in part.
                whole.mkdir(exist_ok=True)
                _initialise(whole, hash_of(head), {"gc.auto": "0", "remote.origin.url": self.address})
                git(whole, *_FETCH, "origin", "+refs/heads/*:refs/remotes/*", "+refs/tags/*:refs/tags/*")
                write_if_changed(self.folder / ".git/objects/info/alternates", "../whole/.git/objects\n")
                if commit := resolve(whole, revision):
                    return commit
        except CannotRun as error:
            raise self._out_of_reach(error) from None
        raise Mistake(
            f"{address} did not give {revision}", detail=refusal.detail, mend="check that it has this commit"
        )

    def _out_of_reach(self, error: CannotRun) -> CannotRun:
        return CannotRun(
            f"the remote {without_user(self.address)} is out of reach",
            detail=error.detail,
            mend="check the network, the address and your access; the site builds without the checkout",
        )


def _initialise(folder: Path, algorithm: str, settings: dict[str, str]) -> None:
    config = folder / ".git/config"
    if config.exists() and (b"objectformat = sha256" in config.read_bytes()) != (algorithm == "sha256"):
        config.unlink()  # git won't change a repository's hash, and this one can have fetched nothing
    git(folder, "init", "--quiet", "--template=", f"--object-format={algorithm}")
    for name, value in settings.items():
        git(folder, "config", name, value)
