"""PodSecurity: the rules of templates/pod-security.yaml.j2 for a level and version, read as those of a Policy."""

from __future__ import annotations

from vapc.lowering.context import Context
from vapc.lowering.emit.templating import TEMPLATES
from vapc.lowering.resolve.kinds import ANY_POD
from vapc.lowering.resolve.policy import resolve_rules
from vapc.lowering.resolve.targets import RuleSet
from vapc.releases import NEWEST, Release
from vapc.source import parse_documents
from vapc.spec.pod_security import PodSecurity
from vapc.spec.policy import Match, Rule

_TEMPLATE = "pod-security.yaml.j2"


def resolve_pod_security(context: Context[PodSecurity]) -> RuleSet:
    spec = context.model.spec
    version = context.release.known if spec.version == "latest" else Release.parse(spec.version)
    if not version.is_known:
        message = f"version {version} of the standards is newer than this vapc knows, so it is treated as {NEWEST}"
        context.warn("newer-release", message, ("spec", "version"), "upgrade vapc, or write an earlier version")
    has_image_volumes = any(release.stock_gate("ImageVolume") for release in context.release.targets)
    text = TEMPLATES.get_template(_TEMPLATE).render(
        restricted=spec.level == "restricted", version=version.minor, has_image_volumes=has_image_volumes
    )
    [controls] = (document.value for document in parse_documents(text, _TEMPLATE))
    for index, name in enumerate(spec.skip):
        if not controls.get(name):
            message = f"{name} is not a rule of {spec.level} in version {version}, so skipping it changes nothing"
            context.warn("no-effect", message, ("spec", "skip", index), "remove it")
    named = [(name, rule) for name, rules in controls.items() if name not in spec.skip for rule in rules or ()]
    if not named:
        context.error("no-effect", "every rule is skipped", ("spec", "skip"), "remove the spec", key=True)
    rules = [Rule.model_validate(rule) for _, rule in named]
    return resolve_rules(
        context, Match.model_validate({"kinds": [ANY_POD]}), rules, [name for name, _ in named], ("spec", "level")
    )
