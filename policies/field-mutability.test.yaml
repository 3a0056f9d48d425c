apiVersion: vapc/v1
kind: TestSuite
policies: [field-mutability.yaml]
cluster: [fixtures/field-mutability/namespace.yaml]
cases:
  - name: the kubelet creates its CSINode
    user: &kubelet {username: "system:node:node-1", groups: ["system:nodes"]}
    object: &empty {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, spec: {drivers: []}}
    expect: allow
  - name: an administrator may not
    user: &admin {username: pat, groups: [platform-admins]}
    object: &registered fixtures/field-mutability/csinode.yaml
    expect: {verdict: deny, policy: attach-limits, message: only the node itself may create this CSINode}

  - name: the kubelet registers a driver
    user: *kubelet
    oldObject: *empty
    object: *registered
    expect: allow
  - name: an administrator may not remove it
    user: *admin
    oldObject: *registered
    set: {spec.drivers: []}
    expect: {verdict: deny, message: "spec.drivers[ebs.example.com] would be removed"}

  - name: the kubelet lowers the count when a network interface takes a slot
    user: *kubelet
    oldObject: *registered
    set: &lowered {"spec.drivers[*].allocatable.count": 24}
    expect: allow
  - name: the kubelet of another node may not
    user: {username: "system:node:node-2", groups: ["system:nodes"]}
    oldObject: *registered
    set: *lowered
    expect: {verdict: deny, message: would change from 25 to 24}
  - name: a driver may report a count as high as it likes
    user: *kubelet
    oldObject: *registered
    set: {"spec.drivers[*].allocatable.count": 1000}
    expect: {verdict: allow, ran: [attach-limits]}

  - name: the deployer releases a new image
    user: &deployer {username: "system:serviceaccount:ci:deployer"}
    oldObject: &deployment fixtures/field-mutability/deployment.yaml
    set: &release {container.image: "registry.example.com/payments/ledger:2.0"}
    expect: allow
  - name: nobody else does
    user: *admin
    oldObject: *deployment
    set: *release
    expect: {verdict: deny, policy: release-images, message: only service account ci/deployer may change}
  - name: the deployer may not slip in a command
    user: *deployer
    oldObject: *deployment
    set: {<<: *release, container.command: [sh]}
    expect: {verdict: deny, message: "containers[app].command would change"}
  - name: nor an init container
    user: *deployer
    oldObject: *deployment
    set: {pod.spec.initContainers: [{name: setup, image: "registry.example.com/tools/shell:1.0"}]}
    expect: {verdict: deny, message: "initContainers[setup] would be added"}
