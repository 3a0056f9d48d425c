apiVersion: vapc/v1
kind: TestSuite
policies:
  - apiVersion: vapc/v1
    kind: AdminAccess
    metadata: {name: admin}
    spec:
      namespaces: {selector: {matchLabels: {env: prod}}, exclude: [sandbox]}
      labelEditors: {users: [pat]}
      namespaceLabel: example.com/inspect
      deviceClasses: [gpu.example.com, fpga.example.com]
      requesters: {users: [mona]}
      exempt: {can: {verb: override, group: example.com, resource: guards}}
cluster:
  - &namespace
    apiVersion: v1
    kind: Namespace
    metadata: {name: ops, labels: {<<: &stock {resource.kubernetes.io/admin-access: "true"}, env: prod, example.com/inspect: "true"}}
  - {<<: *namespace, metadata: {name: stock-only, labels: {<<: *stock, env: prod}}}
  - {<<: *namespace, metadata: {name: nearly, labels: {<<: *stock, env: prod, example.com/inspect: "TRUE"}}}
  - {<<: *namespace, metadata: {name: sandbox, labels: {<<: *stock, env: prod}}}
  - {<<: *namespace, metadata: {name: dev, labels: *stock}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: override}
    rules: [{apiGroups: [example.com], resources: [guards], verbs: [override]}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: override}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: override}
    subjects: [{kind: User, name: oncall}]
cases:
  - name: every admin request is audited, and no other
    user: &mona {username: mona}
    object: &claim
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: probe, namespace: ops}
      spec: &admin
        devices:
          requests:
            - &plain {name: nic, exactly: {deviceClassName: nic.example.com}}
            - &gpu {name: gpu, exactly: {deviceClassName: gpu.example.com, adminAccess: true}}
            - &either {name: either, firstAvailable: [{name: big, deviceClassName: gpu.example.com}]}
            - {name: fpga, exactly: {deviceClassName: fpga.example.com, adminAccess: true}}
    expect:
      verdict: allow
      auditAnnotations:
        admin-claims/admin-access: mona asked for admin access in gpu (gpu.example.com), fpga (fpga.example.com)
  - name: one class that is not listed is enough
    user: *mona
    object: {<<: *claim, spec: {devices: {requests: [*gpu, {name: nic, exactly: {deviceClassName: nic.example.com, adminAccess: true}}]}}}
    expect: {verdict: deny, reason: Forbidden, message: the device class nic.example.com}
  - name: the release's label does not stand in for namespaceLabel
    user: *mona
    object: &unlabelled {<<: *claim, metadata: {name: probe, namespace: stock-only}}
    expect: {verdict: deny, message: lacks the label example.com/inspect=true}
  - name: the label must be exactly "true"
    user: *mona
    object: {<<: *claim, metadata: {name: probe, namespace: nearly}}
    expect: deny
  - name: an exempt user needs no label, and is audited
    user: &oncall {username: oncall}
    object: {<<: *unlabelled, spec: {devices: {requests: [*gpu]}}}
    expect: {verdict: allow, auditAnnotations: {admin-claims/admin-access: oncall asked for admin access in gpu (gpu.example.com)}}
  - {name: a namespace outside the selector, object: {<<: *claim, metadata: {name: probe, namespace: dev}}, expect: allow}
  - {name: exclude wins, object: {<<: *claim, metadata: {name: probe, namespace: sandbox}}, expect: allow}
  - {name: a generated name, object: {<<: *claim, metadata: {generateName: probe-, namespace: ops}}, expect: deny}
  - name: a template without requests
    object: {<<: *claim, kind: ResourceClaimTemplate, spec: {spec: {}}}
    expect: {verdict: allow, auditAnnotations: {}}
  - name: the controller manager is the claim controller too
    user: &manager {username: "system:kube-controller-manager"}
    object: *claim
    expect: allow
  - {name: the claim controller still needs the label, user: *manager, object: *unlabelled, expect: deny}
  - name: the claim controller may not create a template
    user: *manager
    object: {<<: *claim, kind: ResourceClaimTemplate, spec: {spec: *admin}}
    expect: deny
  - name: an account of that name in another namespace is not the controller
    user: {username: "system:serviceaccount:ops:resource-claim-controller"}
    object: *claim
    expect: deny

  - name: a result is matched to its own request
    subresource: status
    oldObject: *claim
    object:
      <<: *claim
      status: &escalated
        allocation: &escalation
          devices:
            results:
              - &gpu-result {request: gpu, driver: gpu.example.com, pool: n1, device: gpu-0, adminAccess: true}
              - {<<: *gpu-result, request: nic, device: eth0}
    expect: {verdict: deny, message: "device eth0 has admin access, which request nic did not ask for"}
  - name: an alternative never asks for admin access
    subresource: status
    oldObject: *claim
    object: {<<: *claim, status: {allocation: {devices: {results: [{<<: *gpu-result, request: either/big}]}}}}
    expect: deny
  - name: a granted result is audited
    subresource: status
    oldObject: *claim
    object: {<<: *claim, status: {allocation: {devices: {results: [*gpu-result]}}}}
    expect:
      verdict: allow
      auditAnnotations: {admin-allocations/admin-access: user allocated admin access to gpu.example.com/n1/gpu-0}
  - name: an exempt user may write such a result
    user: *oncall
    subresource: status
    oldObject: *claim
    object: {<<: *claim, status: *escalated}
    expect: allow
  - name: a claim that has such a result already can be reserved
    subresource: status
    oldObject: &faulty {<<: *claim, status: *escalated}
    object: {<<: *claim, status: {allocation: *escalation, reservedFor: [{resource: pods, name: a, uid: a}]}}
    expect: {verdict: allow, auditAnnotations: {}}
  - {name: and deallocated, subresource: status, oldObject: *faulty, object: {<<: *claim, status: {}}, expect: allow}
  - name: an allocation without results, of a claim without requests
    subresource: status
    oldObject: {<<: *claim, spec: {}}
    object: {<<: *claim, spec: {}, status: {allocation: {}}}
    expect: allow

  - name: the label is guarded outside `namespaces` too
    oldObject: &bare {<<: *namespace, metadata: {name: team}}
    object: &inspectable {<<: *namespace, metadata: {name: team, labels: {example.com/inspect: "true"}}}
    expect: {verdict: deny, message: the label example.com/inspect}
  - {name: through finalize, subresource: finalize, oldObject: *bare, object: *inspectable, expect: deny}
  - {name: an editor may add it, user: {username: pat}, oldObject: *bare, object: *inspectable, expect: allow}
  - {name: so may an exempt user, user: *oncall, oldObject: *bare, object: *inspectable, expect: allow}
  - name: changing its value
    oldObject: *inspectable
    object: {<<: *namespace, metadata: {name: team, labels: {example.com/inspect: "false"}}}
    expect: deny
  - name: adding it with an empty value
    oldObject: *bare
    object: {<<: *namespace, metadata: {name: team, labels: {example.com/inspect: ""}}}
    expect: deny
  - name: the label of earlier releases
    object: {<<: *namespace, metadata: {generateName: team-, labels: {resource.k8s.io/admin-access: "true"}}}
    expect: deny
  - name: the release's own label, though another is demanded
    object: {<<: *namespace, metadata: {name: team, labels: *stock}}
    expect: deny
  - {name: a labelled namespace can be deleted, oldObject: *inspectable, expect: allow}
