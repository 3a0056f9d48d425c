"""Decides requests in batches, on several cores. Reading the log and following its objects stays in one process."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from vapc.checking.workers import map_in_order
from vapc.replay.outcomes import Outcome

Question = Callable[[], list[Outcome]]

# A batch must repay its forks, and its objects are all in memory.
_BATCH = 1024
_SHARE = 32
_SHARES_PER_WORKER = 4


class Decider:
    """Gives for each question a list, in which its outcomes will stand once it has been answered."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._open: list[tuple[Question, list[Outcome]]] = []

    def ask(self, question: Question) -> list[Outcome]:
        outcomes: list[Outcome] = []
        self._open.append((question, outcomes))
        return outcomes

    def answer_all(self) -> None:
        """Call this before the cluster changes."""
        asked, self._open = self._open, []

        def answer(start: int) -> list[list[Outcome]]:
            return [question() for question, _ in asked[start : start + _SHARE]]

        # Programs load on first use, and the workers inherit only those that this process has used.
        first, rest = answer(0), range(_SHARE, len(asked), _SHARE)
        others = map_in_order(answer, rest, max(min(self._jobs, len(rest) // _SHARES_PER_WORKER), 1))
        for (_, outcomes), found in zip(asked, chain(first, chain.from_iterable(others)), strict=True):
            outcomes += found

    def answered(self, lists: Iterable[list[Outcome]]) -> Iterator[Outcome]:
        lists = iter(lists)
        while batch := list(islice(lists, _BATCH)):
            self.answer_all()
            yield from chain.from_iterable(batch)
