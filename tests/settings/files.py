"""The files of a small project."""

from pathlib import Path

import yaml

HEADER = "apiVersion: vapc/v1\nkind: Project\n"
TWO_ENVIRONMENTS = """\
values: {most: 2, mode: deny}
environments:
  dev: {values: {most: 9, mode: warn}}
  prod: {kubernetes: "1.32"}
"""


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else yaml.safe_dump(content))
    return path


def project(text="", path="vapc.yaml"):
    """Its own text starts on line 3."""
    return write(path, HEADER + text)


def policy(*rules, name="limits", kind="Deployment", fields="", path=None):
    """Without `fields`, its first rule is on line 7."""
    head = f"apiVersion: vapc/v1\nkind: Policy\nmetadata: {{name: {name}}}\nspec:\n{fields}"
    body = f"  match: {{kinds: [{kind}]}}\n  rules:\n" + "".join(f"    - {rule}\n" for rule in rules)
    return write(path or f"policies/{name}.yaml", head + body)


def deployment(replicas=1, image="app:1", **metadata):
    template = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "app", "image": image}]}}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"a": "b"}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", **metadata}, "spec": spec}


def suite(*cases, path="policies/limits.test.yaml", policies=("limits.yaml",), **fields):
    named = [{"name": f"case {index}", **case} for index, case in enumerate(cases)]
    return write(path, {"apiVersion": "vapc/v1", "kind": "TestSuite", "policies": policies, "cases": named, **fields})


def rollout_crd(template=None):
    container = {"type": "object", "properties": {"name": {"type": "string"}, "image": {"type": "string"}}}
    pod_spec = {"type": "object", "properties": {"containers": {"type": "array", "items": container}}}
    template = template or {"type": "object", "properties": {"spec": pod_spec}}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": {"template": template}}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "rollouts.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Rollout", "plural": "rollouts"},
            "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }


def rollout(image):
    spec = {"template": {"spec": {"containers": [{"name": "app", "image": image}]}}}
    return {"apiVersion": "example.com/v1alpha1", "kind": "Rollout", "metadata": {"name": "web"}, "spec": spec}
