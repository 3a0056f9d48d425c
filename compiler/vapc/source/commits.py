"""Files as they are in a git commit. Neither the work tree nor the index is touched, and no filter or hook runs."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from vapc.diagnostics import Diagnostic, InputError

_LINK, _SUBMODULE = "120000", "160000"


class Commit:
    """The commit `ref` of the repository that `inside` is in. Files are copied into the empty `folder` on demand."""

    def __init__(self, ref: str, inside: str, folder: str) -> None:
        self.ref, self._folder = ref, Path(os.path.realpath(folder))
        self.root = Path(os.path.realpath(inside))
        top = self._git("rev-parse", "--show-toplevel", hint="run it in a git repository")
        self.root = Path(os.path.realpath(os.fsdecode(top).removesuffix("\n")))
        hint = "a shallow clone, as in CI, may lack it: fetch it first"
        commit = self._git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}", hint=hint).decode().strip()
        listing = os.fsdecode(self._git("ls-tree", "-r", "-z", commit)).split("\0")[:-1]
        self._pending: dict[str, tuple[str, str]] = {}
        for about, _, path in (line.partition("\t") for line in listing):
            mode, _, identity = about.split()
            self._pending[path] = mode, identity
        self._links = [path for path, (mode, _) in self._pending.items() if mode == _LINK]
        self._write(self._links)

    def copy_of(self, path: str) -> str:
        """Where the file or folder is that a path of the work tree names. Nothing is there if the commit lacks it."""
        absolute = Path(
            os.path.realpath(os.path.dirname(os.path.abspath(path))), os.path.basename(os.path.abspath(path))
        )
        if not absolute.is_relative_to(self.root):
            raise self._error(f"{path} is outside the repository")
        return self.fetch(str(self._folder / absolute.relative_to(self.root)))

    def fetch(self, copy: str) -> str:
        """Fill a path of the copy, and whatever the links under it lead to."""
        targets, seen = [copy], set()
        while targets:
            real = Path(os.path.realpath(targets.pop()))
            if real.is_relative_to(self._folder) and real not in seen:
                seen.add(real)
                start = f"{real.relative_to(self._folder).as_posix()}/".removeprefix("./")
                self._write(
                    [path for path in self._pending if f"{path}/".startswith(start) or start.startswith(f"{path}/")]
                )
                targets += (str(self._folder / path) for path in self._links if path.startswith(start))
        return copy

    def borrow(self, copy: str) -> None:
        """Where the commit lacks a path, let the work tree's stand in."""
        path = Path(os.path.realpath(copy))
        if path.is_relative_to(self._folder) and not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if (original := self.root / path.relative_to(self._folder)).exists():
                path.symlink_to(original)

    def renamed(self, diagnostic: Diagnostic) -> Diagnostic:
        """With the commit in the place of the copy's folder."""

        def rename(text: str) -> str:
            return text.replace(f"{self._folder}{os.sep}", f"git:{self.ref}:")

        position = diagnostic.position and diagnostic.position._replace(file=rename(diagnostic.position.file))
        hint = diagnostic.hint and rename(diagnostic.hint)
        return diagnostic._replace(message=rename(diagnostic.message), position=position, hint=hint)

    def _write(self, paths: list[str]) -> None:
        entries = {path: self._pending.pop(path) for path in paths}
        if submodules := [path for path, (mode, _) in entries.items() if mode == _SUBMODULE]:
            raise self._error(f"{submodules[0]} is a submodule", "check that commit out elsewhere, and name the folder")
        asked = "".join(f"{identity}\n" for _, identity in entries.values())
        output, start = self._git("cat-file", "--batch", stdin=asked.encode()) if entries else b"", 0
        for path, (mode, _) in entries.items():
            end = output.index(b"\n", start)
            size, file = output[start:end].split()[-1], self._folder / path
            if not size.isdigit() or file != Path(os.path.realpath(file)):
                raise self._error(f"{path} cannot be read from the commit")
            content, start = output[end + 1 : end + 1 + int(size)], end + int(size) + 2
            file.parent.mkdir(parents=True, exist_ok=True)
            file.symlink_to(os.fsdecode(content)) if mode == _LINK else file.write_bytes(content)

    def _git(self, *arguments: str, stdin: bytes = b"", hint: str | None = None) -> bytes:
        try:
            done = subprocess.run(["git", *arguments], cwd=self.root, input=stdin, capture_output=True)
        except FileNotFoundError:
            raise self._error("git is not installed") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise self._error("there is no such commit" if "--verify" in arguments else said, hint)
        return done.stdout

    def _error(self, message: str, hint: str | None = None) -> InputError:
        return InputError(Diagnostic("unreadable", f"git:{self.ref}: {message}", hint=hint))
