"""Small specs and workloads."""


def spec(*rules, name="web", kinds=("AnyPod",), **fields):
    body = {"match": {"kinds": list(kinds)}, "rules": list(rules), **fields}
    return {"apiVersion": "vapc/v1", "kind": "Policy", "metadata": {"name": name}, "spec": body}


def workload(name, kind="Pod", namespace="shop", owner=None, pod=None, **images):
    """With a container for each image."""
    metadata = {"name": name, "namespace": namespace}
    if owner:
        reference = {"apiVersion": "apps/v1", "uid": "1", "controller": True}
        metadata["ownerReferences"] = [reference | dict(zip(("kind", "name"), owner.split("/"), strict=True))]
    body = {"containers": [{"name": key, "image": image} for key, image in images.items()], **(pod or {})}
    if kind == "Pod":
        return {"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": body}
    body = {"selector": {"matchLabels": {"a": "b"}}, "template": {"metadata": {"labels": {"a": "b"}}, "spec": body}}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": body}


REGISTRY = {"name": "registry", "field": "container.image", "like": "good/*"}
NO_HOST = {"name": "no-host", "field": "pod.spec.hostNetwork", "noneOf": [True]}
ON_HOST = {"hostNetwork": True}


def exception(name, *rules, **fields):
    body = {"reason": "It must", "rules": list(rules), "namespaces": ["shop"], **fields}
    return {"apiVersion": "vapc/v1", "kind": "Exception", "metadata": {"name": name}, "spec": body}
