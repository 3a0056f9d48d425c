apiVersion: vapc/v1
kind: TestSuite
policies: [device-sharing.yaml]
cluster: [fixtures/device-sharing/cluster.yaml]
cases:
  - name: an ordinary claim for a NIC
    object: &claim fixtures/device-sharing/claim.yaml
    expect: {verdict: allow, ran: [exclusive-nic]}
  - name: admin access to a NIC is refused, even in a labelled namespace
    object: *claim
    set: {metadata.namespace: net-ops, "spec.devices.requests[*].exactly.adminAccess": true}
    expect: {verdict: deny, rules: [exclusive-nic/admin-access], message: Remove adminAccess}
  - name: under another class it is refused when a NIC is allocated
    user: &scheduler {username: "system:kube-scheduler"}
    subresource: status
    oldObject: fixtures/device-sharing/admin-claim.yaml
    set: {status.allocation.devices.results: &results [{request: nic, driver: nic.example.com, pool: node-1, device: nic-0}]}
    expect: {verdict: deny, rules: [exclusive-nic/admin-access], message: the driver nic.example.com}

  - name: the scheduler reserves the claim for a first pod
    user: *scheduler
    subresource: status
    oldObject: *claim
    set:
      status.allocation.devices.results: *results
      status.reservedFor: [&first {resource: pods, name: router-0, uid: uid-0}]
    expect: allow
  - name: it may not add a second pod
    user: *scheduler
    subresource: status
    oldObject: fixtures/device-sharing/reserved-claim.yaml
    set: {status.reservedFor: [*first, {resource: pods, name: router-1, uid: uid-1}]}
    expect: {verdict: deny, message: Claim nic-0 would be reserved for 2 pods}

  - name: one container of a pod uses the NIC
    object: &pod fixtures/device-sharing/pod.yaml
    expect: {verdict: allow, ran: [exclusive-nic]}
  - name: a pod that can preempt may not wait for a claim that another pod could hold
    object: *pod
    set: {spec.priorityClassName: high, spec.resourceClaims: [{name: nic, resourceClaimName: nic-0}]}
    expect: {verdict: deny, rules: [exclusive-nic/no-preemption]}
  - name: a Deployment that stops its old pod first
    object: &deployment fixtures/device-sharing/deployment.yaml
    expect: allow
  - name: a rolling update would wait for itself
    object: *deployment
    set: {spec.strategy: null}
    expect: {verdict: deny, rules: [exclusive-nic/replicas-fit], message: would run 2 at once}
  - name: a Deployment whose containers share it is refused before it makes pods
    object: &sharing fixtures/device-sharing/sharing-deployment.yaml
    expect: {verdict: deny, message: "router (all requests), capture (all requests)"}
  - name: one that is older than the policy can still be scaled down
    oldObject: *sharing
    set: {spec.replicas: 0}
    expect: allow
