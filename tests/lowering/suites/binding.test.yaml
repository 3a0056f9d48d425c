# From 1.35, and here with the gate, each label on a Binding overwrites the pod's.
apiVersion: vapc/v1
kind: TestSuite
featureGates: {PodTopologyLabelsAdmission: true}
anchors:
  - &binding {apiVersion: v1, kind: Binding, metadata: {name: p}, target: {kind: Node, name: n1}}
policies:
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: labels}
    spec:
      namespaces: {names: [labels]}
      match: {kinds: [Pod]}
      rules:
        - {name: team, field: metadata.labels.team, oneOf: [a, b]}
        - {name: prod, field: container.image, like: ok/*, when: [{field: pod.metadata.labels.env, equals: prod}]}
  - apiVersion: vapc/v1
    kind: FieldMutability
    metadata: {name: frozen}
    spec:
      namespaces: {names: [frozen]}
      kind: Pod
      frozen: [metadata.labels]
      mutable: [{field: metadata.labels.note}]
cases:
  - {name: what the scheduler sends, namespace: labels, subresource: binding, object: *binding, expect: allow}
  - {name: a value that meets the rule, namespace: labels, subresource: binding, object: *binding, set: {metadata.labels.team: b}, expect: allow}
  - {name: one that does not, namespace: labels, subresource: binding, object: *binding, set: {metadata.labels.team: c}, expect: {rules: [labels/team]}}
  - {name: through the older resource, namespace: labels, object: *binding, set: {metadata.labels.team: c}, expect: deny}
  - {name: a label that could bring a rule in, namespace: labels, subresource: binding, object: *binding, set: {metadata.labels.env: prod}, expect: {rules: [labels/prod]}}
  - {name: a frozen label, namespace: frozen, subresource: binding, object: *binding, set: {metadata.labels.a: b}, expect: deny}
  - name: the server's own labels, and a mutable one
    namespace: frozen
    subresource: binding
    object: *binding
    set: {metadata.labels: {topology.kubernetes.io/zone: z, note: b}}
    expect: allow
