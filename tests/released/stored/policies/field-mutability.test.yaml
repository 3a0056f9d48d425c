apiVersion: vapc/v1
kind: TestSuite
policies: [field-mutability.yaml]
cluster: [fixtures/field-mutability/namespace.yaml]
cases:
  - name: the kubelet creates its CSINode
    user: &kubelet {username: "system:node:node-1", groups: ["system:nodes"]}
    object: fixtures/field-mutability/no-drivers.yaml
    expect: allow
  - name: an administrator may not
    user: &admin {username: pat, groups: [platform-admins]}
    object: fixtures/field-mutability/count-25.yaml
    expect: {verdict: deny, policy: attach-limits, message: only the node itself may create this CSINode}

  - name: the kubelet registers a driver
    user: *kubelet
    oldObject: fixtures/field-mutability/no-drivers.yaml
    object: fixtures/field-mutability/count-25.yaml
    expect: allow
  - name: an administrator may not remove it
    user: *admin
    oldObject: fixtures/field-mutability/count-25.yaml
    object: fixtures/field-mutability/no-drivers.yaml
    expect: {verdict: deny, message: "spec.drivers[ebs.example.com] would be removed"}

  - name: the kubelet lowers the count when a network interface takes a slot
    user: *kubelet
    oldObject: fixtures/field-mutability/count-25.yaml
    object: fixtures/field-mutability/count-24.yaml
    expect: allow
  - name: the kubelet of another node may not
    user: {username: "system:node:node-2", groups: ["system:nodes"]}
    oldObject: fixtures/field-mutability/count-25.yaml
    object: fixtures/field-mutability/count-24.yaml
    expect: {verdict: deny, message: would change from 25 to 24}
  - name: not even the kubelet may go past the maximum
    user: *kubelet
    oldObject: fixtures/field-mutability/count-25.yaml
    object: fixtures/field-mutability/count-999.yaml
    expect: {verdict: deny, message: allocatable.count is 999}

  - name: the deployer releases a new image
    user: &deployer {username: "system:serviceaccount:ci:deployer"}
    oldObject: fixtures/field-mutability/release-1.yaml
    object: fixtures/field-mutability/release-2.yaml
    expect: allow
  - name: nobody else does
    user: *admin
    oldObject: fixtures/field-mutability/release-1.yaml
    object: fixtures/field-mutability/release-2.yaml
    expect: {verdict: deny, policy: release-images, message: only service account ci/deployer may change}
  - name: the deployer may not slip in a command
    user: *deployer
    oldObject: fixtures/field-mutability/release-1.yaml
    object: fixtures/field-mutability/release-2-with-command.yaml
    expect: {verdict: deny, message: "containers[app].command would change"}
