"""File names as a code host wants them: from the root of the repository, wherever the command was run."""

from __future__ import annotations

import os
from pathlib import Path


def repository_path(file: str) -> Path:
    """Absolute for a file outside the repository. Links are resolved, since GitHub cannot show a line of one."""
    here, real = Path.cwd(), Path(os.path.realpath(file))
    for root in filter(None, (_root_of(here), _root_of(real), here)):
        for path in (real, Path(os.path.abspath(file))):
            if path.is_relative_to(root):
                return path.relative_to(root)
    return real


def _root_of(path: Path) -> Path | None:
    """A checkout that was made without git has no .git, but GitHub says where it is."""
    workspace = os.environ.get("GITHUB_WORKSPACE")
    folders = (path, *path.parents)
    checkouts = [folder for folder in folders if os.path.exists(folder / ".git")]
    return next((each for each in checkouts or folders if checkouts or str(each) == workspace), None)
