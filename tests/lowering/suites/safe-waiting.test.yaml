apiVersion: vapc/v1
kind: TestSuite
policies:
  - apiVersion: vapc/v1
    kind: DeviceSharing
    metadata: {name: fours}
    spec: {deviceClasses: [nic], drivers: [nic.example.com], maxPodsPerClaim: 4, safeWaiting: true, claimNames: ["nic-*"], lookup: true}
cluster:
  - &class {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
  - {<<: *class, metadata: {name: patient}, preemptionPolicy: Never}
  - {<<: *class, metadata: {name: low}, value: -5}
  - &claim
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: uplink}
    spec: {devices: {requests: [{name: a, firstAvailable: [{name: b, deviceClassName: veth}, {name: c, deviceClassName: nic}]}]}}
  - &other {<<: *claim, metadata: {name: other}, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: any}}]}}}
  - <<: *other
    metadata: {name: by-driver}
    status: {allocation: {devices: {results: [{request: a, driver: nic.example.com, pool: p, device: d}]}}}
cases:
  - name: a pod that can preempt
    object: &pod
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: &urgent {priorityClassName: high, resourceClaims: &named [{name: c, resourceClaimName: nic-0}], containers: &containers [{name: a, image: i}]}
    expect: {verdict: deny, message: "Claim nic-0 can be used by at most 4 pods. While this pod waited"}
  - {name: one that never preempts, object: {<<: *pod, spec: {<<: *urgent, priorityClassName: patient}}, expect: allow}
  - {name: one of negative priority, object: {<<: *pod, spec: {<<: *urgent, priorityClassName: low}}, expect: allow}
  - {name: one of no priority, object: {<<: *pod, spec: &plain {resourceClaims: *named, containers: *containers}}, expect: allow}
  - name: a claim from a template is the pod's own
    object: {<<: *pod, spec: {<<: *urgent, resourceClaims: &own [{name: c, resourceClaimTemplateName: nic-0}]}}
    expect: allow
  - {name: a claim that lists the class, object: {<<: *pod, spec: {<<: *urgent, resourceClaims: &uplink [{name: c, resourceClaimName: uplink}]}}, expect: deny}
  - {name: a claim that holds the driver's device, object: {<<: *pod, spec: {<<: *urgent, resourceClaims: [{name: c, resourceClaimName: by-driver}]}}, expect: deny}
  - {name: a claim that is not limited, object: {<<: *pod, spec: {<<: *urgent, resourceClaims: [{name: c, resourceClaimName: other}]}}, expect: allow}
  - {name: an older pod can be finalized, oldObject: {<<: *pod, metadata: {name: p, finalizers: [example.com/hold]}}, object: *pod, expect: allow}

  - name: three replicas and a quarter of that, rounded up, fit
    object: &three
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: w}
      spec: &spec {replicas: 3, selector: {matchLabels: {app: w}}, template: &template {metadata: {labels: {app: w}}, spec: *plain}}
    expect: allow
  - {name: four do not, object: &four {<<: *three, spec: {<<: *spec, replicas: 4}}, expect: {verdict: deny, message: this Deployment would run 5 at once}}
  - {name: unless they are recreated, object: {<<: *three, spec: {<<: *spec, replicas: 4, strategy: {type: Recreate}}}, expect: allow}
  - {name: or have no surge, object: {<<: *three, spec: {<<: *spec, replicas: 4, strategy: {rollingUpdate: {maxSurge: 0}}}}, expect: allow}
  - {name: the surge has its default beside maxUnavailable, object: {<<: *three, spec: {<<: *spec, replicas: 4, strategy: {rollingUpdate: {maxUnavailable: 1}}}}, expect: deny}
  - {name: a surge of 33% of three is one, object: {<<: *three, spec: {<<: *spec, strategy: {rollingUpdate: {maxSurge: 33%}}}}, expect: allow}
  - {name: a surge of 34% is two, object: {<<: *three, spec: {<<: *spec, strategy: {rollingUpdate: {maxSurge: 34%}}}}, expect: deny}
  - {name: a surge as a number, object: {<<: *three, spec: {<<: *spec, strategy: {rollingUpdate: {maxSurge: 2}}}}, expect: deny}
  - {name: a StatefulSet has no surge, object: {<<: *four, kind: StatefulSet}, expect: allow}
  - {name: but can have too many replicas, object: &five {<<: *three, kind: StatefulSet, spec: {<<: *spec, replicas: 5}}, expect: deny}
  - {name: so can a ReplicaSet, object: &set {<<: *five, kind: ReplicaSet}, expect: deny}
  - {name: but not that of an older Deployment, user: {username: "system:serviceaccount:kube-system:deployment-controller"}, object: *set, expect: allow}
  - name: replicas with claims of their own
    object: &apart {<<: *three, spec: {<<: *spec, replicas: 4, template: {<<: *template, spec: {<<: *plain, resourceClaims: *own}}}}
    expect: allow

  - {name: an update may not add the replica that is too many, oldObject: *three, object: *four, expect: deny}
  - {name: nor bring in a limited claim, oldObject: *apart, object: *four, expect: deny}
  - name: nor change to another
    oldObject: *four
    object: {<<: *three, spec: {<<: *spec, replicas: 4, template: {<<: *template, spec: {<<: *plain, resourceClaims: *uplink}}}}
    expect: deny
  - {name: an older workload can be scaled down, oldObject: &nine {<<: *three, spec: {<<: *spec, replicas: 9}}, object: *four, expect: allow}
  - {name: but not up, oldObject: *four, object: *nine, expect: deny}
