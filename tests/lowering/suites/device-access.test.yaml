# Counting is compared with plain Python in test_device_kinds.py. These cases are the rest.
apiVersion: vapc/v1
kind: TestSuite
featureGates: {DRAConsumableCapacity: true, DRADeviceTaints: true}
policies:
  - apiVersion: vapc/v1
    kind: DeviceAccess
    metadata: {name: h100}
    spec:
      deviceClasses: [h100]
      extendedResources: [example.com/h100]
      drivers: [h100.example.com]
      labelEditors: {users: [pat]}
      exempt: {users: [oncall]}
      allow:
        - {namespaces: {selector: {matchLabels: {tier: research}}}, maxDevices: 4}
        - {namespaces: {selector: {matchLabels: {kubernetes.io/metadata.name: lab}}}, maxDevices: 1, tolerations: true}
  - {apiVersion: vapc/v1, kind: DeviceAccess, metadata: {name: recalled}, spec: {deviceClasses: [faulty], allow: []}}
  - {apiVersion: vapc/v1, kind: DeviceAccess, metadata: {name: one-each}, spec: {deviceClasses: [fpga], allow: [{maxDevices: 1}]}}
cluster:
  - &lab {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {tier: research}}}
  - {<<: *lab, metadata: {name: ml, labels: {tier: research}}}
cases:
  - name: a namespace outside allow
    object: &claim
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: c}
      spec: {devices: {requests: [{name: a, exactly: {deviceClassName: h100}}]}}
    expect: {verdict: deny, message: Namespace default may not use devices of the class h100.}
  - {name: an exempt caller there, user: {username: oncall}, object: *claim, expect: allow}
  - name: in the shape of v1beta1
    object: {<<: *claim, apiVersion: resource.k8s.io/v1beta1, spec: {devices: {requests: [{name: a, deviceClassName: h100}]}}}
    expect: deny
  - {name: a claim without requests, object: {<<: *claim, spec: {}}, expect: allow}
  - name: an older claim there can be finalized
    oldObject: {<<: *claim, metadata: {name: c, finalizers: [example.com/hold]}}
    object: *claim
    expect: allow
  - {name: an empty allow admits nobody, object: {<<: *claim, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: faulty}}]}}}, expect: deny}
  - {name: an entry without namespaces covers all, object: {<<: *claim, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: fpga}}]}}}, expect: allow}
  - name: counts that no integer can sum
    object:
      <<: *claim
      spec: {devices: {requests: [&huge {name: a, exactly: {deviceClassName: fpga, count: 9223372036854775807}}, {<<: *huge, name: b}]}}
    expect: {verdict: deny, message: may have at most 1 in one claim}
  - name: all devices
    object: &in-lab
      <<: *claim
      metadata: {name: c, namespace: lab}
      spec: {devices: {requests: [{name: a, exactly: {deviceClassName: h100, allocationMode: All}}]}}
    expect: {verdict: deny, message: "asks for all devices of the class h100, but namespace lab may have at most 4 in one claim"}

  - name: one entry allows a toleration
    object: {<<: *in-lab, spec: &tolerant {devices: {requests: [{name: a, exactly: &hot {deviceClassName: h100, tolerations: [{key: hot, operator: Exists}]}}]}}}
    expect: allow
  - name: the count of one entry does not combine with the toleration of another
    object: {<<: *in-lab, spec: {devices: {requests: [{name: a, exactly: {<<: *hot, count: 2}}]}}}
    expect: {verdict: deny, message: "asks for 2 devices of the class h100, but namespace lab may have at most 1"}
  - name: no entry allows one
    object: {<<: *claim, metadata: {name: c, namespace: ml}, spec: *tolerant}
    expect: {verdict: deny, message: may not tolerate}

  - name: a pod by the name that every class has
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {containers: [{name: a, image: i, resources: {requests: {deviceclass.resource.kubernetes.io/h100: 1}}}]}
    expect: {verdict: deny, message: may not use the extended resource deviceclass.resource.kubernetes.io/h100}
  - name: a CronJob with too many
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: j, namespace: lab}
      spec:
        schedule: "@daily"
        jobTemplate:
          spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: i, resources: {limits: {example.com/h100: 1k}}}]}}}
    expect: {verdict: deny, message: "asks for 1000 devices as example.com/h100, but namespace lab may have at most 4 in one pod"}
  - name: the scheduler's claim for an init container and a container, each within the limit
    user: &scheduler {username: "system:kube-scheduler"}
    object: &for-pod
      <<: *claim
      metadata: &for-pod-metadata {name: c, namespace: lab, annotations: {resource.kubernetes.io/extended-resource-claim: "true"}}
      spec: {devices: {requests: [&init {name: container-0-request-0, exactly: {deviceClassName: h100, count: 4}}, {<<: *init, name: container-1-request-0}]}}
    expect: allow
  - {name: the same claim from a tenant, object: *for-pod, expect: deny}
  - {name: the scheduler's claim outside allow, user: *scheduler, object: {<<: *for-pod, metadata: {<<: *for-pod-metadata, namespace: web}}, expect: deny}
  - name: the scheduler's claim for one container over the limit
    user: *scheduler
    object: {<<: *for-pod, spec: {devices: {requests: [{<<: *init, exactly: {deviceClassName: h100, count: 5}}]}}}
    expect: deny

  - name: the driver's device under another class, outside allow
    user: *scheduler
    subresource: status
    oldObject: &any {<<: *claim, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: any}}]}}}
    object: &allocated {<<: *any, status: &status {allocation: {devices: {results: [&result {request: a, driver: h100.example.com, pool: p, device: d}]}}}}
    expect: {verdict: deny, message: may not use devices of the driver h100.example.com}
  - name: inside allow
    subresource: status
    oldObject: {<<: *any, metadata: {name: c, namespace: lab}}
    object: {<<: *allocated, metadata: {name: c, namespace: lab}}
    expect: allow
  - name: another driver's device
    subresource: status
    oldObject: *any
    object: {<<: *any, status: {allocation: {devices: {results: [{<<: *result, driver: small.example.com}]}}}}
    expect: allow
  - name: an older allocation can lose its pod
    subresource: status
    oldObject: {<<: *any, status: {<<: *status, reservedFor: [{resource: pods, name: a, uid: a}]}}
    object: *allocated
    expect: allow
  - {name: and be released, subresource: status, oldObject: *allocated, object: *any, expect: allow}

  - {name: a tenant creates a namespace, object: &plain {<<: *lab, metadata: {name: new}}, expect: allow}
  - name: but not with the label
    object: &labelled {<<: *lab, metadata: {name: new, labels: {tier: research}}}
    expect: {verdict: deny, message: "may not add, change or remove the label tier"}
  - {name: nor adds it through finalize, subresource: finalize, oldObject: *plain, object: *labelled, expect: deny}
  - {name: an editor adds it, user: {username: pat}, oldObject: *plain, object: *labelled, expect: allow}
