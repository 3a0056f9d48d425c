# Exceptions where a request shows less than a built-in workload does: at /scale, and in a rule for every kind.
apiVersion: vapc/v1
kind: TestSuite
anchors:
  - &scale {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web}, spec: {replicas: 1}}
  - &role {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: legacy-a, labels: {old: a}}}
policies:
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: replicas}
    spec:
      match: {kinds: [Deployment], blindScale: skip}
      rules: [{name: few, field: spec.replicas, max: 5}]
  - apiVersion: vapc/v1
    kind: Exception
    metadata: {name: batch}
    spec: {reason: Large., rules: [replicas/few], namespaces: [batch], serviceAccountNames: [batch]}
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: labels}
    spec:
      match: {kinds: ["*"]}
      rules: [{name: new, field: metadata.labels.old, forbidden: true}]
  - apiVersion: vapc/v1
    kind: Exception
    metadata: {name: legacy}
    spec: {reason: To be moved., rules: [labels/new], names: [legacy-*]}
  - apiVersion: vapc/v1
    kind: Exception
    metadata: {name: agent}
    spec: {reason: To be moved., rules: [labels/new], namespaces: [default], selector: {matchLabels: {app: agent}}}
cases:
  - name: under a rule for every kind a selector still reads a workload's pod
    object: &agent
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: agent, labels: {old: a}}
      spec:
        selector: {matchLabels: {tier: node}}
        template: {metadata: {labels: {tier: node, app: agent}}, spec: {containers: [{name: app, image: app}]}}
    expect: allow
  - name: and not the workload's own labels
    object: *agent
    set: {metadata.labels.app: agent, pod.metadata.labels.app: other}
    expect: {rules: [labels/new]}
  - name: an exception that /scale cannot see does not make blindScale skip the rule
    resource: apps/v1/deployments
    subresource: scale
    oldObject: *scale
    set: {spec.replicas: 6}
    expect: {rules: [replicas/few]}
  - {name: without namespaces it covers any cluster-scoped kind, object: *role, expect: allow}
  - {name: but only under its names, object: *role, set: {metadata.name: other}, expect: deny}
  - name: and nothing in a namespace
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: legacy-a, labels: {old: a}}}
    expect: deny
