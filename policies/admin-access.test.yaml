apiVersion: vapc/v1
kind: TestSuite
policies: [admin-access.yaml]
cluster: [fixtures/admin-access/namespaces.yaml]
cases:
  - name: the monitoring team asks for admin access to a GPU, and that is audited
    user: &monitor {username: mona, groups: [gpu-monitoring]}
    object: &claim fixtures/admin-access/admin-claim.yaml
    expect:
      verdict: allow
      auditAnnotations: {gpu-admin-claims/admin-access: mona asked for admin access in gpu (gpu.example.com)}
  - name: a tenant may not
    user: &tenant {username: alice, groups: [tenants]}
    object: *claim
    expect: {verdict: deny, rules: [gpu-admin/requester], message: alice asks for admin access in request gpu}
  - name: nor may a tenant ask through a template
    user: *tenant
    object: fixtures/admin-access/admin-template.yaml
    expect: deny
  - name: an ordinary claim is not restricted
    user: *tenant
    object: fixtures/admin-access/ordinary-claim.yaml
    expect: {verdict: allow, auditAnnotations: {}}
  - name: the namespace needs our label
    user: *monitor
    object: *claim
    set: {metadata.namespace: legacy}
    expect: {verdict: deny, message: namespace legacy lacks the label example.com/device-admin=true}
  - name: only GPUs may be asked for
    user: *monitor
    object: *claim
    set: &fpga {"spec.devices.requests[*].exactly.deviceClassName": fpga.example.com}
    expect: {verdict: deny, message: the device class fpga.example.com}
  - name: an on-call engineer is not stopped, but is audited
    user: {username: oncall, groups: [break-glass]}
    object: *claim
    set: *fpga
    expect:
      verdict: allow
      auditAnnotations: {gpu-admin-claims/admin-access: oncall asked for admin access in gpu (fpga.example.com)}
  - name: the claim controller makes a pod's claim from a template
    user: {username: "system:serviceaccount:kube-system:resource-claim-controller"}
    object: *claim
    expect: allow

  - name: the scheduler allocates admin access that was asked for
    user: &scheduler {username: "system:kube-scheduler"}
    subresource: status
    oldObject: *claim
    set: &admin-result
      status.allocation.devices.results:
        - {request: gpu, driver: gpu.example.com, pool: node-1, device: gpu-0, adminAccess: true}
    expect: allow
  - name: an ordinary allocation is not restricted
    user: *scheduler
    subresource: status
    oldObject: &ordinary fixtures/admin-access/ordinary-claim.yaml
    set: {status.allocation.devices.results: [{request: gpu, driver: gpu.example.com, pool: node-1, device: gpu-0}]}
    expect: {verdict: allow, auditAnnotations: {}}
  - name: an allocation may not grant admin access that was not asked for
    user: *scheduler
    subresource: status
    oldObject: *ordinary
    set: *admin-result
    expect: {verdict: deny, message: which request gpu did not ask for}

  - name: the platform team labels a namespace
    user: {username: pat, groups: [platform-admins]}
    oldObject: &bare {apiVersion: v1, kind: Namespace, metadata: {name: team-a}}
    set: &label {metadata.labels: {example.com/device-admin: "true"}}
    expect: allow
  - name: so may a cluster administrator
    user: {username: root, groups: ["system:masters"]}
    oldObject: *bare
    set: *label
    expect: allow
  - name: a tenant may not label a namespace
    user: *tenant
    oldObject: *bare
    set: *label
    expect: {verdict: deny, message: the label example.com/device-admin}
  - name: nor through its status
    user: *tenant
    subresource: status
    oldObject: *bare
    set: *label
    expect: deny
  - name: a tenant creates a namespace without the label
    user: *tenant
    object: *bare
    expect: allow
