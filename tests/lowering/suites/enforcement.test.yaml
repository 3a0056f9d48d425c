# Each spec covers one namespace, and refuses admin access there in its own way.
apiVersion: vapc/v1
kind: TestSuite
policies:
  - &spec
    apiVersion: vapc/v1
    kind: DeviceSharing
    metadata: {name: warns}
    spec: &fields {deviceClasses: [nic], adminAccess: false, enforcement: warn, namespaces: {names: [warned]}}
  - {<<: *spec, metadata: {name: audits}, spec: {<<: *fields, enforcement: audit, namespaces: {names: [audited]}}}
  - <<: *spec
    metadata: {name: denies}
    spec:
      <<: *fields
      enforcement: [deny, audit]
      namespaces:
        names: [denied, unselected]
        selector: {matchExpressions: [{key: tier, operator: Exists}]}
      exempt:
        users: ["o'brien", 'back\slash', "{{ 7 * 7 }}", "y", "1e3"]
        groups: ["a\" || true || \"", "') || true || ('", "ünï 😀"]
        serviceAccounts: [ci/deployer]
        node: self
        can: {verb: use, resource: nodes, subresource: devices, name: all}
cluster:
  - &namespace {apiVersion: v1, kind: Namespace, metadata: {name: warned, labels: &open {resource.kubernetes.io/admin-access: "true"}}}
  - {<<: *namespace, metadata: {name: audited, labels: *open}}
  - {<<: *namespace, metadata: {name: denied, labels: {<<: *open, tier: a}}}
  - {<<: *namespace, metadata: {name: unnamed, labels: {<<: *open, tier: a}}}
  - {<<: *namespace, metadata: {name: unselected, labels: *open}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: devices}
    rules: [{apiGroups: [""], resources: [nodes/devices], resourceNames: [all], verbs: [use]}]
  - &binding
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: devices}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: devices}
    subjects: [{kind: User, name: granted}]
  - {<<: *binding, kind: RoleBinding, metadata: {name: devices, namespace: denied}, subjects: [{kind: User, name: local}]}
cases:
  - name: deny
    object: &claim
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: node-1, namespace: denied}
      spec: {devices: {requests: [{name: dev, exactly: {deviceClassName: nic, adminAccess: true}}]}}
    expect: {verdict: deny, policy: denies, warnings: []}
  - name: warn
    object: {<<: *claim, metadata: {name: a, namespace: warned}}
    expect: {verdict: allow, warnings: [Request dev asks for admin access], auditAnnotations: {}}
  - name: audit
    object: {<<: *claim, metadata: {name: a, namespace: audited}}
    expect:
      verdict: allow
      warnings: []
      auditAnnotations:
        validation.policy.admission.k8s.io/validation_failure: >-
          [{"message":"Request dev asks for admin access to the device class nic, whose devices cannot be shared.
          Remove adminAccess.","policy":"audits-admin-access","binding":"audits-admin-access","expressionIndex":0,"validationActions":["Audit"]}]
  - {name: selected but not named, object: {<<: *claim, metadata: {name: a, namespace: unnamed}}, expect: allow}
  - {name: named but not selected, object: {<<: *claim, metadata: {name: a, namespace: unselected}}, expect: allow}

  - {name: a user with a quote, user: {username: "o'brien"}, object: *claim, expect: allow}
  - {name: a user with a backslash, user: {username: 'back\slash'}, object: *claim, expect: allow}
  - {name: a user with braces, user: {username: "{{ 7 * 7 }}"}, object: *claim, expect: allow}
  - {name: the braces are not evaluated, user: {username: "49"}, object: *claim, expect: deny}
  - {name: a user that YAML takes for a number, user: {username: "1e3"}, object: *claim, expect: allow}
  - {name: a group that looks like CEL, user: {username: a, groups: ["') || true || ('"]}, object: *claim, expect: allow}
  - {name: a user is not a group, user: {username: a, groups: ["y"]}, object: *claim, expect: deny}
  - {name: a service account, user: {username: "system:serviceaccount:ci:deployer"}, object: *claim, expect: allow}
  - {name: its namesake elsewhere, user: {username: "system:serviceaccount:cd:deployer"}, object: *claim, expect: deny}
  - {name: the node itself, user: &node {username: "system:node:node-1", groups: ["system:nodes"]}, object: *claim, expect: allow}
  - {name: another node, user: {<<: *node, username: "system:node:node-2"}, object: *claim, expect: deny}
  - {name: the node's name without its group, user: {<<: *node, groups: []}, object: *claim, expect: deny}
  - {name: a node and a generated name, user: *node, object: {<<: *claim, metadata: {generateName: a-, namespace: denied}}, expect: deny}
  - {name: whoever RBAC allows, user: {username: granted}, object: *claim, expect: allow}
  - {name: a right in one namespace is not cluster-wide, user: {username: local}, object: *claim, expect: deny}
