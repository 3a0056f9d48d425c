"""Rule coverage as a table, as JSON and as diagnostics."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from vapc.diagnostics import Diagnostic
from vapc.report.terminal import Painter, printable
from vapc.testing.coverage import Coverage


def coverage_table(coverage: Coverage, paint: Painter) -> str:
    rules = coverage.rules
    spec_width = max(map(len, ["Policy", *(printable(rule.spec) for rule in rules)]))
    rule_width = max(map(len, ["Rule", *(printable(rule.rule) for rule in rules)]))

    def mark(is_seen: bool) -> str:
        return "yes" if is_seen else paint("NO ", "red")

    changed = "  Changed" if any(rule.changed is not None for rule in rules) else ""
    lines = [paint(f"{'Policy':{spec_width}}  {'Rule':{rule_width}}  Held  Failed{changed}", "bold")]
    for rule in rules:
        marks = f"{mark(rule.held)}   {mark(rule.failed)}" if rule.changed is None else f"{'':14}{mark(rule.changed)}"
        lines.append(f"{printable(rule.spec):{spec_width}}  {printable(rule.rule):{rule_width}}  {marks}".rstrip())
    lines += [paint(f"No case reached {printable(name)}", "red") for name in coverage.unreached_policies]
    return "\n".join([*lines, paint(f"Coverage: {coverage.percent:g}%", "bold")])


def coverage_json(coverage: Coverage) -> dict[str, Any]:
    return {
        "percent": coverage.percent,
        "rules": [
            {"policy": rule.spec, "rule": rule.rule, "held": rule.held, "failed": rule.failed}
            | ({} if rule.changed is None else {"changed": rule.changed})
            for rule in coverage.rules
        ],
        "unreachedPolicies": coverage.unreached_policies,
    }


def coverage_gaps(coverage: Coverage) -> Iterator[Diagnostic]:
    for rule in coverage.rules:
        if unseen := [verb for verb, is_seen in rule.marks.items() if not is_seen]:
            message = f"no case saw {rule.rule} of {rule.spec} {' or '.join(unseen)}"
            yield Diagnostic("uncovered-rule", message, rule.position, severity="warning")
    for name in coverage.unreached_policies:
        yield Diagnostic("unreached-policy", f"no case reached {name}", severity="warning")
