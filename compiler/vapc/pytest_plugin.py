"""Collects `*.test.yaml` suites as pytest tests, one for each case.

pytest loads this module in every run, so all that a suite needs is imported only once there is one.
"""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

from vapc.testing.finding import SUITE_SUFFIXES, YAML_SUFFIXES, is_meant_as_suite, is_misnamed_suite

if TYPE_CHECKING:
    from vapc.diagnostics import Diagnostic
    from vapc.settings import Settings
    from vapc.testing.fixtures import ReadFiles
    from vapc.testing.running import CaseResult, Runner
    from vapc.testing.suites import Case, Suite

# The project is read once, and so is a folder that many suites name.
_SHARED: pytest.StashKey[tuple[Settings, ReadFiles]] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("vapc", "admission policy suites (*.test.yaml)")
    group.addoption("--vapc-engine", choices=["native", "cel-python"], default="native", help="The CEL engine.")
    group.addoption("--vapc-project", metavar="FILE", help="The project file. The default is the nearest vapc.yaml.")
    group.addoption("--vapc-env", metavar="NAME", help="The project's environment, for suites that name none.")
    group.addoption("--vapc-kubernetes", metavar="RELEASE", help="The release, for suites that name none.")
    group.addoption("--vapc-feature-gates", metavar="NAME=BOOL,...", default="", help="The cluster's feature gates.")
    group.addoption(
        "--vapc-cluster", metavar="PATH", action="append", default=[], help="Objects that already exist. Repeatable."
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> SuiteFile | None:
    if file_path.name.endswith(SUITE_SUFFIXES) and is_meant_as_suite(str(file_path)):
        return SuiteFile.from_parent(parent, path=file_path)
    if file_path.name.endswith(YAML_SUFFIXES) and is_misnamed_suite(str(file_path)):
        text = "misnamed-suite: this suite is not run, because of its name; end the name with .test.yaml"
        warnings.warn_explicit(text, UserWarning, str(file_path), 1)
    return None


class SuiteFile(pytest.Module):
    """A Module, and its cases Functions, because fixtures such as syrupy's `snapshot` serve nothing else."""

    def _getobj(self) -> ModuleType:
        return ModuleType(self.path.name)

    def collect(self) -> Iterator[CaseItem]:
        from vapc.loading import read_policy_files
        from vapc.testing.suites import read_suite

        stash = self.config.stash
        with _reporting_bad_input(self.CollectError):
            if _SHARED not in stash:
                read_policies: ReadFiles = cache(read_policy_files)
                stash[_SHARED] = self._read_settings(), read_policies
            written = read_suite(str(self.path), *stash[_SHARED])
        for suite in written.on_each_release():
            runner = cache(partial(self._new_runner, suite))
            for case in suite.cases:
                test = self._test_of(partial(self._run, runner, case), case)
                yield CaseItem.from_parent(self, name=_node_name(case.name), callobj=test, case=case)

    def _read_settings(self) -> Settings:
        from vapc.releases import parse_feature_gates, target_release
        from vapc.settings import Options, Settings

        option = self.config.option
        try:
            release = target_release(option.vapc_kubernetes)[0] if option.vapc_kubernetes else None
        except ValueError as error:
            raise self.CollectError(f"--vapc-kubernetes: {error}") from None
        try:
            gates = parse_feature_gates(option.vapc_feature_gates)
        except ValueError as error:
            raise self.CollectError(f"--vapc-feature-gates: {error}") from None
        return Settings.read(Options(option.vapc_env, release, gates, option.vapc_cluster), option.vapc_project)

    def _new_runner(self, suite: Suite) -> Runner:
        from vapc.testing.running import Runner

        return Runner(suite, self.config.option.vapc_engine)

    def _test_of(self, run: Callable[[], CaseResult], case: Case) -> Callable[..., None]:
        def meets_expectation() -> None:
            run()

        def matches_snapshot(snapshot: Any) -> None:
            if (decision := run().decision.to_json()) != snapshot:
                diffs = self.ihook.pytest_assertrepr_compare(config=self.config, op="==", left=decision, right=snapshot)
                advice = "the decision is not the snapshot's; if it is right, run pytest with --snapshot-update"
                pytest.fail("\n".join([advice, *diffs[0]]), pytrace=False)

        def is_only_decided() -> None:
            pytest.skip(f"no expectation, and no syrupy to snapshot the verdict {run().decision.verdict}")

        if case.expectation:
            return meets_expectation
        return matches_snapshot if hasattr(self.config.option, "update_snapshots") else is_only_decided

    def _run(self, runner: Callable[[], Runner], case: Case) -> CaseResult:
        from vapc.report.case import explain_failure
        from vapc.report.terminal import Painter

        with _reporting_bad_input(lambda text: pytest.fail.Exception(text, pytrace=False)):
            result = runner().run(case)
        for diagnostic in (*runner().diagnostics, *result.diagnostics):
            _tell(diagnostic, case)
        if result.problems:
            where = case.position._replace(column=0)
            pytest.fail(f"{result.problems[0]}\n{where}\n{explain_failure(result, Painter())}", pytrace=False)
        return result


class CaseItem(pytest.Function):
    def __init__(self, *, case: Case, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._case = case

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._case.position.line - 1, self.name


def _tell(diagnostic: Diagnostic, case: Case) -> None:
    """pytest hides the output of a test that passes, but lists its warnings."""
    from vapc.report.diagnostics import print_diagnostics
    from vapc.report.terminal import printable

    if diagnostic.severity == "note":
        print_diagnostics([diagnostic])
    else:
        text = "; ".join(filter(None, [f"{diagnostic.code}: {diagnostic.message}", diagnostic.hint]))
        position = diagnostic.position or case.position
        warnings.warn_explicit(printable(text), UserWarning, position.file, position.line)


def _node_name(name: str) -> str:
    from vapc.report.terminal import printable

    return printable(name).replace("::", ": :")  # That separates the parts of a node id.


@contextlib.contextmanager
def _reporting_bad_input(failure: Callable[[str], BaseException]) -> Iterator[None]:
    from vapc.diagnostics import InputError
    from vapc.report.diagnostics import render_diagnostic
    from vapc.report.terminal import Painter

    try:
        yield
    except InputError as error:
        raise failure("\n".join(render_diagnostic(each, Painter()) for each in error.diagnostics)) from None
