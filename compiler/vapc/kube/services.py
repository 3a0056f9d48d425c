"""The addresses and ports that the server gives a Service, as on a single-stack IPv4 cluster."""

from __future__ import annotations

from itertools import count

from vapc.source import Object

_CLUSTER_IP = "10.96.0.100"
_ADDRESS_FIELDS = ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy")
_FIRST_NODE_PORT = 30100


def allocate(spec: Object) -> None:
    if spec["type"] == "ExternalName":
        return
    address = spec.setdefault("clusterIP", _CLUSTER_IP)
    spec.setdefault("clusterIPs", [address])
    # With no address and no selector nothing ties a Service to the cluster's family.
    is_unbound = address == "None" and "selector" not in spec
    policy = spec.setdefault("ipFamilyPolicy", "RequireDualStack" if is_unbound else "SingleStack")
    families = spec.setdefault("ipFamilies", ["IPv6" if ":" in address else "IPv4"])
    if is_unbound and policy != "SingleStack" and len(families) == 1:
        spec["ipFamilies"] = [*families, "IPv6" if families == ["IPv4"] else "IPv4"]
    _allocate_node_ports(spec)


def _allocate_node_ports(spec: Object) -> None:
    ports = spec.get("ports", ())
    # Ports that differ only in protocol share a node port.
    by_port = {port["port"]: port["nodePort"] for port in ports if "nodePort" in port}
    taken = {spec.get("healthCheckNodePort"), *by_port.values()}
    free = (number for number in count(_FIRST_NODE_PORT) if number not in taken)
    if spec["type"] == "NodePort" or spec.get("allocateLoadBalancerNodePorts"):
        for port in ports:
            if "nodePort" not in port:
                port["nodePort"] = by_port.setdefault(port["port"], next(free))
    if _has_health_check(spec):
        spec.setdefault("healthCheckNodePort", next(free))


def reallocate(service: Object, old_service: Object) -> None:
    """An update keeps what was allocated, and loses the unchanged fields that its new type has no use for."""
    spec, old = service["spec"], old_service["spec"]
    for applies, fields in _FIELDS_BY_USE:
        if applies(old) and not applies(spec):
            for field in fields:
                if spec.get(field) == old.get(field):
                    spec.pop(field, None)
    if _has_address(old) and _has_address(spec):
        for field in _ADDRESS_FIELDS:
            spec.setdefault(field, old[field])
    if _has_health_check(old) and _has_health_check(spec):
        spec.setdefault("healthCheckNodePort", old["healthCheckNodePort"])
    if _has_node_ports(old):
        _carry_node_ports(spec, old)
    if spec["type"] != "LoadBalancer":
        service["status"] = service["status"] | {"loadBalancer": {}}
    allocate(spec)


def _carry_node_ports(spec: Object, old: Object) -> None:
    by_name = {port.get("name"): port["nodePort"] for port in old.get("ports", ()) if "nodePort" in port}
    asked = {port["nodePort"] for port in spec.get("ports", ()) if "nodePort" in port}
    for port in spec.get("ports", ()):
        if not _has_node_ports(spec):
            if asked <= set(by_name.values()):
                port.pop("nodePort", None)
        elif spec.get("allocateLoadBalancerNodePorts", True) and by_name.get(port.get("name")) not in (None, *asked):
            port.setdefault("nodePort", by_name[port.get("name")])


def _has_address(spec: Object) -> bool:
    return bool(spec["type"] != "ExternalName")


def _has_node_ports(spec: Object) -> bool:
    return spec["type"] in ("NodePort", "LoadBalancer")


def _is_balanced(spec: Object) -> bool:
    return bool(spec["type"] == "LoadBalancer")


def _has_health_check(spec: Object) -> bool:
    return _is_balanced(spec) and spec.get("externalTrafficPolicy") == "Local"


def _is_external(spec: Object) -> bool:
    return _has_node_ports(spec) or (spec["type"] == "ClusterIP" and "externalIPs" in spec)


_FIELDS_BY_USE = (
    (_has_address, _ADDRESS_FIELDS),
    (_has_health_check, ("healthCheckNodePort",)),
    (_is_balanced, ("allocateLoadBalancerNodePorts", "loadBalancerClass")),
    (_is_external, ("externalTrafficPolicy",)),
)
