apiVersion: vapc/v1
kind: TestSuite
policies: [admin-access.yaml]
cluster: [fixtures/admin-access/namespaces.yaml]
cases:
  - name: the monitoring team asks for admin access to a GPU, and that is audited
    user: &monitor {username: mona, groups: [gpu-monitoring]}
    object: fixtures/admin-access/admin-claim.yaml
    expect:
      verdict: allow
      auditAnnotations: {gpu-admin-claims/admin-access: mona asked for admin access in gpu (gpu.example.com)}
  - name: a tenant may not
    user: &tenant {username: alice, groups: [tenants]}
    object: fixtures/admin-access/admin-claim.yaml
    expect: {verdict: deny, policy: gpu-admin, message: alice asks for admin access in request gpu}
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
    object: fixtures/admin-access/admin-claim-elsewhere.yaml
    expect: {verdict: deny, message: namespace legacy lacks the label example.com/device-admin=true}
  - name: only GPUs may be asked for
    user: *monitor
    object: fixtures/admin-access/admin-claim-for-fpga.yaml
    expect: {verdict: deny, message: the device class fpga.example.com}
  - name: an on-call engineer is not stopped, but is audited
    user: {username: oncall, groups: [break-glass]}
    object: fixtures/admin-access/admin-claim-for-fpga.yaml
    expect:
      verdict: allow
      auditAnnotations: {gpu-admin-claims/admin-access: oncall asked for admin access in fpga (fpga.example.com)}
  - name: the claim controller makes a pod's claim from a template
    user: {username: "system:serviceaccount:kube-system:resource-claim-controller"}
    object: fixtures/admin-access/admin-claim.yaml
    expect: allow

  - name: the scheduler allocates admin access that was asked for
    user: &scheduler {username: "system:kube-scheduler"}
    subresource: status
    oldObject: fixtures/admin-access/admin-claim.yaml
    object: fixtures/admin-access/admin-claim-allocated.yaml
    expect: allow
  - name: an allocation may not grant admin access that was not asked for
    user: *scheduler
    subresource: status
    oldObject: fixtures/admin-access/ordinary-claim.yaml
    object: fixtures/admin-access/ordinary-claim-escalated.yaml
    expect: {verdict: deny, message: which request gpu did not ask for}

  - name: the platform team labels a namespace
    user: {username: pat, groups: [platform-admins]}
    oldObject: &bare {apiVersion: v1, kind: Namespace, metadata: {name: team-a}}
    object: &labelled {<<: *bare, metadata: {name: team-a, labels: {example.com/device-admin: "true"}}}
    expect: allow
  - name: so may a cluster administrator
    user: {username: root, groups: ["system:masters"]}
    oldObject: *bare
    object: *labelled
    expect: allow
  - name: a tenant may not label a namespace
    user: *tenant
    oldObject: *bare
    object: *labelled
    expect: {verdict: deny, message: the label example.com/device-admin}
  - name: nor through its status
    user: *tenant
    subresource: status
    oldObject: *bare
    object: *labelled
    expect: deny
  - name: a tenant creates a namespace without the label
    user: *tenant
    object: *bare
    expect: allow
