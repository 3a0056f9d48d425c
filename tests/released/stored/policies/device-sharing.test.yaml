apiVersion: vapc/v1
kind: TestSuite
policies: [device-sharing.yaml]
cluster: [fixtures/device-sharing/namespace.yaml]
cases:
  - name: an ordinary claim for a NIC
    object: fixtures/device-sharing/claim.yaml
    expect: allow
  - name: admin access to a NIC is refused, even in a labelled namespace
    object: fixtures/device-sharing/admin-claim.yaml
    expect: {verdict: deny, policy: exclusive-nic, message: Remove adminAccess}

  - name: the scheduler reserves the claim for a first pod
    user: &scheduler {username: "system:kube-scheduler"}
    subresource: status
    oldObject: fixtures/device-sharing/claim.yaml
    object: fixtures/device-sharing/claim-with-one-pod.yaml
    expect: allow
  - name: it may not add a second pod
    user: *scheduler
    subresource: status
    oldObject: fixtures/device-sharing/claim-with-one-pod.yaml
    object: fixtures/device-sharing/claim-with-two-pods.yaml
    expect: {verdict: deny, message: Claim nic-0 would be reserved for 2 pods}

  - name: one container of a pod uses the NIC
    object: fixtures/device-sharing/pod.yaml
    expect: allow
  - name: a Deployment whose containers share it is refused before it makes pods
    object: fixtures/device-sharing/sharing-deployment.yaml
    expect: {verdict: deny, message: "router (all requests), capture (all requests)"}
  - name: one that is older than the policy can still be scaled down
    oldObject: fixtures/device-sharing/sharing-deployment.yaml
    object: fixtures/device-sharing/sharing-deployment-stopped.yaml
    expect: allow
