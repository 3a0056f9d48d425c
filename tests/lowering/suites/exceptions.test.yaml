apiVersion: vapc/v1
kind: TestSuite
anchors:
  - &agent
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent}}
        spec: {serviceAccountName: agent, hostNetwork: true, containers: [{name: app, image: ok/app}]}
  - &pod {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {legacy: "true"}}, spec: {containers: [{name: app, image: ok/app}]}}
  - &sidecar {name: mesh-proxy, image: mesh/proxy, env: [{name: DEBUG, value: "1"}]}
policies:
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: pods}
    spec:
      match: {kinds: [AnyPod]}
      rules:
        - {name: no-host-network, field: pod.spec.hostNetwork, noneOf: [true]}
        - {name: trusted, field: container.image, like: ok/*}
        - {name: no-debug, field: "container.env[*].name", noneOf: [DEBUG]}
  - apiVersion: vapc/v1
    kind: Exception
    metadata: {name: agent}
    spec: {reason: Reads the host., rules: [pods/no-host-network], namespaces: [monitoring], serviceAccountNames: [agent]}
  - apiVersion: vapc/v1
    kind: Exception
    metadata: {name: mesh}
    spec: {reason: Injected., rules: [pods/*], namespaces: [shop-*], containers: [mesh-*], images: [mesh/*]}
  - apiVersion: vapc/v1
    kind: Exception
    metadata: {name: legacy}
    spec: {reason: To be moved., rules: [pods/trusted], namespaces: [old], selector: {matchLabels: {legacy: "true"}}}
cases:
  - {name: the workload, namespace: monitoring, object: *agent, expect: allow}
  - name: another account, which hears of no exception
    namespace: monitoring
    object: *agent
    set: {pod.spec.serviceAccountName: other}
    expect: {verdict: deny, message: pod.spec.hostNetwork is true; it must not be true}
  - {name: another namespace, namespace: shop-eu, object: *agent, expect: {rules: [pods/no-host-network]}}
  - {name: another rule, namespace: monitoring, object: *agent, set: {container.image: bad/app}, expect: {rules: [pods/trusted]}}
  - {name: edited out of it with the fault, namespace: monitoring, oldObject: *agent, set: {pod.spec.serviceAccountName: other}, expect: deny}

  - {name: the named container, namespace: shop-eu, object: *pod, set: {spec.initContainers: [*sidecar]}, expect: allow}
  - name: not its neighbour
    namespace: shop-eu
    object: *pod
    set: {spec.initContainers: [*sidecar], spec.containers: [{name: app, image: mesh/proxy}]}
    expect: {rules: [pods/trusted], message: "container[app]"}
  - name: nor the pod's own faults
    namespace: shop-eu
    object: *pod
    set: {spec.containers: [*sidecar], spec.hostNetwork: true}
    expect: {rules: [pods/no-host-network]}

  - {name: by a label, namespace: old, object: *pod, set: {container.image: bad/app}, expect: allow}
  - name: which cannot be dropped through the status
    namespace: old
    subresource: status
    oldObject: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {legacy: "true"}}, spec: {containers: [{name: app, image: bad/app}]}}
    set: {metadata.labels: null}
    expect: deny
