apiVersion: vapc/v1
kind: TestSuite
featureGates: {DRAConsumableCapacity: true, DRADeviceTaints: true}
policies:
  - apiVersion: vapc/v1
    kind: DeviceSharing
    metadata: {name: whole}
    spec: {deviceClasses: [nic], drivers: [nic.example.com], adminAccess: false, sharedCapacity: false, maxPodsPerClaim: 2, safeWaiting: false}
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: ops, labels: {resource.kubernetes.io/admin-access: "true"}}}
cases:
  - name: part of a device
    object: &claim
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: c, namespace: ops}
      spec: {devices: {requests: [{name: a, exactly: &part {deviceClassName: nic, capacity: {requests: {bandwidth: 1G}}}}]}}
    expect: {verdict: deny, message: Request a asks for part of the capacity}
  - name: as an alternative in a template
    object:
      <<: *claim
      kind: ResourceClaimTemplate
      spec: {spec: {devices: {requests: [{name: a, firstAvailable: [{name: b, deviceClassName: veth}, {<<: *part, name: c}]}]}}}
    expect: deny
  - name: part of another class's device, or else a whole one
    object: &either
      <<: *claim
      spec: {devices: {requests: [{name: a, firstAvailable: [{<<: *part, name: b, deviceClassName: veth}, {name: c, deviceClassName: nic}]}]}}
    expect: allow

  - name: a share that the request did not ask for
    subresource: status
    oldObject: &nic {<<: *claim, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: nic}}]}}}
    object: &shared
      <<: *nic
      status: &shared-status
        allocation: {devices: {results: [&share {request: a, driver: d.example.com, pool: p, device: d, shareID: 8d9c6a1e-3b1f-4c55-9d0a-6f2b7c4e1a10}]}}
    expect: {verdict: deny, message: would get a share of the device d}
  - name: an older share can lose its pod
    subresource: status
    oldObject: {<<: *nic, status: {<<: *shared-status, reservedFor: [&pod {resource: pods, name: a, uid: a}]}}
    object: *shared
    expect: allow
  - {name: a share for the limited alternative, subresource: status, oldObject: *either, object: {<<: *either, status: {allocation: {devices: {results: [{<<: *share, request: a/c}]}}}}, expect: deny}
  - {name: a share for the other, subresource: status, oldObject: *either, object: {<<: *either, status: {allocation: {devices: {results: [{<<: *share, request: a/b}]}}}}, expect: allow}
  - name: a share of the driver's device under another class
    subresource: status
    oldObject: *either
    object: {<<: *either, status: {allocation: {devices: {results: [{<<: *share, request: a/b, driver: nic.example.com}]}}}}
    expect: deny

  - name: admin access to the driver's device under another class
    subresource: status
    oldObject: &admin {<<: *claim, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: any, adminAccess: true}}]}}}
    object: &watching
      <<: *admin
      status: &admin-status {allocation: {devices: {results: [&watch {request: a, driver: nic.example.com, pool: p, device: d, adminAccess: true}]}}}
    expect: {verdict: deny, message: would get admin access to a device of the driver nic.example.com}
  - {name: to another driver's, subresource: status, oldObject: *admin, object: {<<: *admin, status: {allocation: {devices: {results: [{<<: *watch, driver: d.example.com}]}}}}, expect: allow}
  - {name: older admin access can lose its pod, subresource: status, oldObject: {<<: *admin, status: {<<: *admin-status, reservedFor: [*pod]}}, object: *watching, expect: allow}

  - name: a PodGroup may not reserve a limited claim
    subresource: status
    oldObject: *nic
    object: &grouped
      <<: *nic
      status:
        allocation: &whole {devices: {results: [{request: a, driver: d.example.com, pool: p, device: d}]}}
        reservedFor: [&group {apiGroup: scheduling.k8s.io, resource: podgroups, name: workers, uid: g}]
    expect: {verdict: deny, message: would be reserved for the PodGroup workers}
  - name: a claim that an older PodGroup holds gains no pod
    subresource: status
    oldObject: *grouped
    object: &both {<<: *nic, status: {allocation: *whole, reservedFor: [*group, *pod]}}
    expect: deny
  - {name: but can lose one, subresource: status, oldObject: *both, object: *grouped, expect: allow}
  - name: a PodGroup may reserve another claim
    subresource: status
    oldObject: &any {<<: *claim, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: any}}]}}}
    object: {<<: *any, status: {allocation: *whole, reservedFor: [*group]}}
    expect: allow
