apiVersion: vapc/v1
kind: TestSuite
# Without this, 1.35 drops tolerations before any policy sees them.
featureGates: {DRADeviceTaints: true}
policies: [device-access.yaml]
cluster: [fixtures/device-access/namespace.yaml]
cases:
  - name: research claims four
    object: &claim fixtures/device-access/claim.yaml
    expect: {verdict: allow, ran: [b200]}
  - name: but not five
    object: *claim
    set: {"spec.devices.requests[*].exactly.count": 5}
    expect: {verdict: deny, rules: [b200/max-devices], message: namespace lab may have at most 4 in one claim}
  - name: nor one that is tainted
    object: *claim
    set: {"spec.devices.requests[*].exactly.tolerations": &any-taint [{operator: Exists}]}
    expect: {verdict: deny, rules: [b200/tolerations]}
  - name: GPU operations may do both
    object: *claim
    set:
      metadata.namespace: gpu-ops
      spec.devices.requests[*].exactly: {deviceClassName: b200.example.com, count: 8, tolerations: *any-taint}
    expect: allow
  - name: another namespace claims none
    object: *claim
    set: {metadata.namespace: shop}
    expect: {verdict: deny, rules: [b200/allowed-namespace], message: Namespace shop may not use}
  - name: not even as a second choice
    object: *claim
    set:
      metadata.namespace: shop
      spec.devices.requests:
        - name: gpu
          firstAvailable:
            - {name: small, deviceClassName: l4.example.com}
            - {name: large, deviceClassName: b200.example.com}
    expect: {verdict: deny, rules: [b200/allowed-namespace]}

  - name: a research Job asks for four with no claim
    object: &job fixtures/device-access/job.yaml
    expect: {verdict: allow, ran: [b200]}
  - name: but not for five
    object: *job
    set: {container.resources.limits: {example.com/b200: 5}}
    expect: {verdict: deny, rules: [b200/max-devices]}
  - name: a Job in another namespace is refused before it makes pods
    object: *job
    set: {metadata.namespace: shop}
    expect: {verdict: deny, message: may not use the extended resource example.com/b200}

  - name: the scheduler may not allocate one there under another class
    user: {username: "system:kube-scheduler"}
    subresource: status
    oldObject:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: training, namespace: shop}
      spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: any-gpu}}]}}
    set: {status.allocation.devices.results: [{request: gpu, driver: b200.example.com, pool: node-1, device: gpu-0}]}
    expect: {verdict: deny, message: may not use devices of the driver b200.example.com}

  - name: the platform team lets a namespace in
    user: {username: pat, groups: [platform-admins]}
    oldObject: &shop {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    set: &research {metadata.labels: {example.com/gpu-tier: research}}
    expect: allow
  - name: a tenant may not
    user: {username: alice, groups: [tenants]}
    oldObject: *shop
    set: *research
    expect: {verdict: deny, rules: [b200/label-editor]}
