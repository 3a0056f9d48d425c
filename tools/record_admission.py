"""Record a real server's answers to the admission scenarios: `python -m tools.record_admission [SCENARIO...]`."""

import json
import sys

from tests.admission.scenarios import ANSWERS, SCENARIOS
from vapc.live import control_plane


def main() -> None:
    with control_plane() as server:
        for name in sys.argv[1:] or SCENARIOS:
            text = json.dumps(SCENARIOS[name].ask(server), indent=2, ensure_ascii=False)
            (ANSWERS / f"{name}.json").write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
