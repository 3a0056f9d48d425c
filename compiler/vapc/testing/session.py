"""One run of `vapc test`: from paths to each suite's results."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Generator, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from vapc.diagnostics import Diagnostic, InputError, Position, did_you_mean
from vapc.live import ServerPool, SetUpError
from vapc.loading import read_policy_files
from vapc.settings import NO_SETTINGS, Settings
from vapc.source import Document
from vapc.testing.coverage import Coverage
from vapc.testing.finding import SUITE_SUFFIXES, YAML_SUFFIXES, files_under, is_meant_as_suite, is_misnamed_suite
from vapc.testing.live_check import check_live
from vapc.testing.running import CaseResult, Runner
from vapc.testing.suites import Suite, read_suite


class Options(NamedTuple):
    settings: Settings = NO_SETTINGS
    engine_name: str = "native"
    keywords: Sequence[str] = ()
    live: bool = False


class SuiteResult(NamedTuple):
    file: str
    results: Sequence[CaseResult]
    diagnostics: Sequence[Diagnostic]
    release: str = ""
    """Given where a suite runs on several."""

    @property
    def errors(self) -> list[Diagnostic]:
        """What kept the suite, or some of its cases, from running."""
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]


class Session:
    def __init__(self, paths: Sequence[str], options: Options) -> None:
        """Finds the suites. Raises InputError if a path has none."""
        self.notes: list[Diagnostic] = []
        self._options = options
        self._folders = [path for path in paths if os.path.isdir(path)]
        files = [file for path in paths for file in (self._suites_under(path) if path in self._folders else [path])]
        self._files = list({os.path.realpath(file): file for file in files}.values())
        self._runs: list[tuple[Runner, Sequence[CaseResult]]] = []
        self._read_policies = cache(read_policy_files)  # Many suites may name one folder.
        self._case_names: list[str] = []
        self._told: set[Diagnostic] = set()

    def run(self) -> Generator[SuiteResult, None, None]:
        """Each suite that has a selected case or cannot be used. Raises InputError if there is none."""
        is_empty = True
        with contextlib.closing(ServerPool()) as servers:
            for file in self._files:
                for result in self._run_file(file, servers):
                    is_empty = False
                    yield result
        if is_empty:
            keywords = self._options.keywords
            message = "no case's name contains " + " or ".join(f'"{keyword}"' for keyword in keywords)
            raise InputError(Diagnostic("no-cases", message, hint=did_you_mean(keywords[0], self._case_names)))

    def coverage(self) -> Coverage:
        """That of the suites that have run."""
        coverage = Coverage()
        for runner, results in self._runs:
            coverage.add_policies(runner.admission)
            for result in results:
                coverage.add_decision(result.decision)
        if not self._options.keywords:
            coverage.add_untested(
                self._folders, [each for runner, _ in self._runs for each in _documents(runner.suite)]
            )
        return coverage

    def _suites_under(self, folder: str) -> list[str]:
        suites = []
        for file in files_under(folder, SUITE_SUFFIXES):
            if is_meant_as_suite(file):
                suites.append(file)
            else:
                message = "skipped, because it does not have `apiVersion: vapc/v1`"
                self.notes.append(Diagnostic("not-a-suite", message, Position(file), severity="note"))
        for file in filter(is_misnamed_suite, files_under(folder, YAML_SUFFIXES)):
            message, hint = "this suite is not run, because of its name", "end the name with .test.yaml"
            self.notes.append(Diagnostic("misnamed-suite", message, Position(file), hint, "warning"))
        if not suites:
            hint = "`vapc init` writes an example"
            problem = Diagnostic("no-suites", "there is no *.test.yaml suite in this folder", Position(folder), hint)
            raise InputError(*self.notes, problem)
        return suites

    def _run_file(self, file: str, servers: ServerPool) -> Iterator[SuiteResult]:
        try:
            suite = read_suite(file, self._options.settings, self._read_policies)
        except InputError as error:
            yield SuiteResult(file, [], error.diagnostics)
        else:
            yield from filter(None, (self._run_suite(file, each, servers) for each in suite.on_each_release()))

    def _run_suite(self, file: str, suite: Suite, servers: ServerPool) -> SuiteResult | None:
        options = self._options
        try:
            self._case_names += [case.name for case in suite.cases]
            if not (cases := [case for case in suite.cases if self._is_selected(case.name)]):
                return None
            runner = Runner(suite, options.engine_name)
        except InputError as error:
            return SuiteResult(file, [], error.diagnostics)
        results, diagnostics = [], list(runner.diagnostics)
        for case in cases:
            try:
                results.append(runner.run(case))
                diagnostics += results[-1].diagnostics
            except InputError as error:
                diagnostics += error.diagnostics
        if options.live and results:
            try:
                results = check_live(servers, runner, results)
            except SetUpError as error:
                results, diagnostics = [], [*diagnostics, *error.diagnostics]
        self._runs.append((runner, results))
        return SuiteResult(
            file, results, self._untold(diagnostics), str(suite.release) if suite.release.upgrade else ""
        )

    def _untold(self, diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
        """Suites share specs and fixtures, and a warning about one is worth reading once."""
        untold = [each for each in dict.fromkeys(diagnostics) if each.severity == "error" or each not in self._told]
        self._told.update(untold)
        return untold

    def _is_selected(self, name: str) -> bool:
        keywords = self._options.keywords
        return not keywords or any(keyword.casefold() in name.casefold() for keyword in keywords)


def _documents(suite: Suite) -> list[Document]:
    """Every object that a suite reads."""
    fixtures = [each for case in suite.cases for each in (case.request.object, case.request.old_object) if each]
    return [*suite.policies, *suite.cluster, *fixtures]
