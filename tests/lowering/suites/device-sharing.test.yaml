apiVersion: vapc/v1
kind: TestSuite
policies:
  - apiVersion: vapc/v1
    kind: DeviceSharing
    metadata: {name: pairs}
    spec: {deviceClasses: [nic], maxPodsPerClaim: 2, safeWaiting: false, maxContainersPerRequest: 2, claimNames: ["nic-*", a.b], lookup: true}
cluster:
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: mixed}
    spec:
      spec: &requests
        devices:
          requests:
            - {name: gpu, exactly: {deviceClassName: gpu}}
            - {name: net, firstAvailable: [{name: fast, deviceClassName: nic}, {name: slow, deviceClassName: veth}]}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: empty}, spec: {}}
cases:
  - name: two pods may share
    subresource: status
    oldObject: &claim {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: c}, spec: *requests}
    object: &two
      <<: *claim
      status:
        allocation: &fast {devices: {results: [{request: net/fast, driver: d.example.com, pool: p, device: d}]}}
        reservedFor: [&a {resource: pods, name: a, uid: a}, &b {resource: pods, name: b, uid: b}]
    expect: allow
  - name: three may not, if the allocated alternative is limited
    subresource: status
    oldObject: *two
    object: &three {<<: *claim, status: {allocation: *fast, reservedFor: &abc [*a, *b, &c {resource: pods, name: c, uid: c}]}}
    expect: {verdict: deny, message: "reserved for 3 pods, but its devices can be used by at most 2 pods"}
  - name: three may, if another alternative was allocated
    subresource: status
    oldObject: *claim
    object:
      <<: *claim
      status: {allocation: {devices: {results: [{request: net/slow, driver: d.example.com, pool: p, device: d}]}}, reservedFor: *abc}
    expect: allow
  - name: a claim at the limit swaps a pod
    subresource: status
    oldObject: *two
    object: {<<: *claim, status: {allocation: *fast, reservedFor: [*a, *c]}}
    expect: allow
  - name: a claim over the limit does not
    subresource: status
    oldObject: *three
    object: {<<: *claim, status: {allocation: *fast, reservedFor: [*a, *b, {<<: *c, uid: recreated}]}}
    expect: deny
  - name: consumers that are not pods do not count
    subresource: status
    oldObject: *two
    object: {<<: *claim, status: {allocation: *fast, reservedFor: [*a, *b, {<<: *c, apiGroup: example.com}]}}
    expect: allow

  - name: a Pod
    object: &pod
      apiVersion: v1
      kind: Pod
      metadata: {name: w}
      spec: &sharing
        serviceAccountName: default
        automountServiceAccountToken: false
        resourceClaims: [{name: dev, resourceClaimTemplateName: nic-1}]
        containers: &all [&x {name: x, image: i, resources: {claims: [{name: dev}]}}, &y {<<: *x, name: "y"}, &z {<<: *x, name: z}]
    expect: {verdict: deny, message: "x (all requests), y (all requests), z (all requests)"}
  - name: a PodTemplate
    object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: &template {metadata: {labels: {app: w}}, spec: *sharing}}
    expect: deny
  - name: a ReplicationController
    object: {apiVersion: v1, kind: ReplicationController, metadata: {name: w}, spec: {template: *template}}
    expect: deny
  - name: a ReplicaSet
    object: &set {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: w}, spec: &set-spec {selector: {matchLabels: {app: w}}, template: *template}}
    expect: deny
  - {name: a DaemonSet, object: {<<: *set, kind: DaemonSet}, expect: deny}
  - {name: a StatefulSet, object: {<<: *set, kind: StatefulSet}, expect: deny}
  - name: a Job
    object: &job {apiVersion: batch/v1, kind: Job, metadata: {name: w}, spec: &job-spec {template: {spec: {<<: *sharing, restartPolicy: Never}}}}
    expect: deny
  - name: a CronJob that already shares is suspended
    oldObject: &cron {<<: *job, kind: CronJob, spec: {schedule: "@daily", jobTemplate: {spec: *job-spec}}}
    object: {<<: *cron, spec: {schedule: "@daily", suspend: true, jobTemplate: {spec: *job-spec}}}
    expect: allow
  - name: a finalizer comes off a pod that shares
    oldObject: {<<: *pod, metadata: {name: w, finalizers: [example.com/hold]}}
    object: *pod
    expect: allow
  - name: a pod that shares gets an ephemeral container
    subresource: ephemeralcontainers
    oldObject: *pod
    object: {<<: *pod, spec: {<<: *sharing, ephemeralContainers: [{name: debug, image: i}]}}
    expect: allow
  - name: a resize may not hand a claim to too many containers
    subresource: resize
    oldObject: {<<: *pod, spec: {<<: *sharing, containers: [{name: x, image: i}, {name: "y", image: i}, {name: z, image: i}]}}
    object: *pod
    expect: deny
  - name: a dot in a glob is a dot
    object: {<<: *pod, spec: {<<: *sharing, resourceClaims: [{name: dev, resourceClaimName: a-b}]}}
    expect: allow
  - name: a glob without a star is a whole name
    object: {<<: *pod, spec: {<<: *sharing, resourceClaims: [{name: dev, resourceClaimName: a.b.c}]}}
    expect: allow
  - name: a request that lists the class as an alternative is limited
    object: {<<: *pod, spec: {<<: *sharing, resourceClaims: &mixed [{name: dev, resourceClaimTemplateName: mixed}]}}
    expect: deny
  - name: the other request of that template is not
    object:
      <<: *pod
      spec: {resourceClaims: *mixed, containers: [*x, *y, {name: z, image: i, resources: {claims: [{name: dev, request: gpu}]}}]}
    expect: allow
  - name: a claim is not the template of the same name
    object: {<<: *pod, spec: {<<: *sharing, resourceClaims: [{name: dev, resourceClaimName: mixed}]}}
    expect: allow
  - name: a claim without requests
    object: {<<: *pod, spec: {<<: *sharing, resourceClaims: [{name: dev, resourceClaimName: empty}]}}
    expect: allow
  - name: a namespace without claims or templates
    object: {<<: *pod, metadata: {name: w, namespace: bare}, spec: {containers: [{name: x, image: i}]}}
    expect: allow
  - name: a workload that shares may not add one more container
    oldObject: *set
    object: &four
      <<: *set
      spec: {<<: *set-spec, template: {<<: *template, spec: {<<: *sharing, initContainers: [{<<: *x, name: init}]}}}
    expect: deny
  - {name: it may drop one and still share, oldObject: *four, object: *set, expect: allow}
  - name: it may not move its sharing to another template
    oldObject: *set
    object:
      <<: *set
      spec: {<<: *set-spec, template: {<<: *template, spec: {<<: *sharing, resourceClaims: [{name: dev, resourceClaimTemplateName: nic-2}]}}}
    expect: deny
