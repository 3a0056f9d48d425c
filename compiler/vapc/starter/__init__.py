"""What a new policy repository starts with."""

from __future__ import annotations

from pathlib import Path

from vapc.json_schema import json_schema_text
from vapc.project import FILE_NAME
from vapc.releases import NEWEST

_FILES = Path(__file__).parent / "files"


def starter_files() -> dict[Path, str]:
    """The text of each file, by its path in the new repository."""
    # The suffix keeps the tools that look for suites and manifests from finding these.
    templates = sorted(_FILES.rglob("*.in"))
    files = {path.relative_to(_FILES).with_suffix(""): path.read_text(encoding="utf-8") for path in templates}
    files[Path(FILE_NAME)] = files[Path(FILE_NAME)].format(release=NEWEST)
    return files | {Path("vapc.schema.json"): json_schema_text()}


def write_if_absent(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True
