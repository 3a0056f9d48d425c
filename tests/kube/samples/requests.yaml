# Requests that reach rules which the plain samples do not. `target` is the existing object that a subresource is of.
- shared:
    - &app {name: app, image: "nginx:1"}
    - &pod {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [*app]}}
    - &service {apiVersion: v1, kind: Service, metadata: {name: s}}
    - &balancer {<<: *service, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}}
    - &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}}
    - &storage {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    - &job {apiVersion: batch/v1, kind: Job, metadata: {name: j}}
    - &once {metadata: {labels: {app: a}}, spec: {containers: [*app], restartPolicy: Never}}
    - &controlled {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [*app]}}}
    - &term {topologyKey: zone, labelSelector: {}, matchLabelKeys: [app, absent], mismatchLabelKeys: [tier]}
    - &widget {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}
    - &target {scaleTargetRef: {kind: Deployment, name: web, apiVersion: apps/v1}, maxReplicas: 3}

- name: pull policies
  object:
    <<: *pod
    spec:
      containers:
        - {name: a, image: nginx}
        - {name: b, image: "host:5000/nginx"}
        - {name: c, image: "nginx:latest@sha256:0000000000000000000000000000000000000000000000000000000000000000"}
        - {name: d, image: "nginx@sha256:0000000000000000000000000000000000000000000000000000000000000000"}
        - {name: e, image: NGINX}
        - {name: f, image: "${IMAGE}"}
        - {name: g, image: Registry/nginx}
        - {name: h, image: "nginx:latest@sha256:00"}
        - {name: i, image: "0000000000000000000000000000000000000000000000000000000000000000"}
        - {name: j, image: "[::1]:5000/a__b/c--d"}
        - {name: k, image: a_b.c/d}
- name: nulls, zero values and unknown fields
  object:
    <<: *pod
    metadata: {name: p, labels: {a: null}, annotations: {}, creationTimestamp: null, colour: red}
    spec:
      hostNetwork: false
      nodeSelector: null
      terminationGracePeriodSeconds: -3
      serviceAccount: puller
      containers: [{<<: *app, args: [null, ""], env: [], Ports: [], resources: {limits: {cpu: null}}, securityContext: {runAsUser: 0}}]
- name: metadata that the server owns
  object: {<<: *pod, metadata: {generateName: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffff-, uid: u, generation: 7, selfLink: /a, deletionTimestamp: "2020-01-01T00:00:00Z"}}
- {name: a kind without generations keeps the one given, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, generation: 7, selfLink: /a}}}
- {name: a cluster-scoped object loses its namespace, object: {apiVersion: v1, kind: Node, metadata: {name: node, namespace: default}}}
- {name: a namespace with a generated name, object: {apiVersion: v1, kind: Namespace, metadata: {generateName: team-}, spec: {finalizers: [example.com/a]}}}
- name: quantities and the quality of service
  object:
    <<: *pod
    spec:
      hostNetwork: true
      initContainers: [{name: init, image: a, resources: {limits: {cpu: 0.0001, memory: " 1.5Gi"}}}]
      containers: [{<<: *app, ports: [{containerPort: 80}], resources: {limits: {cpu: 1e3, memory: "12e6"}, requests: {cpu: 1k}}}]
- name: resources of the pod itself
  object:
    <<: *pod
    spec:
      resources: {limits: {cpu: 4, memory: 8Gi}}
      initContainers:
        - {name: sidecar, image: a, restartPolicy: Always, resources: {requests: {cpu: 0.5, memory: 512Mi}}}
        - {name: init, image: a, resources: {requests: {cpu: 2}}}
      containers: [{<<: *app, resources: {requests: {cpu: 1, memory: 1Gi}, limits: {hugepages-2Mi: 4Mi}}}]
- {name: pod limits alone, object: {<<: *pod, spec: {containers: [*app], resources: {limits: {cpu: 1, memory: 1Gi}}}}}
- {name: empty pod resources, object: {<<: *pod, spec: {containers: [{<<: *app, resources: {requests: {cpu: 1}}}], resources: {}}}}
- name: a LimitRange fills in resources
  object:
    <<: *pod
    metadata: {name: p, namespace: limited}
    spec: {containers: [*app, {name: b, image: a, resources: {limits: {cpu: 1}}}], initContainers: [{name: init, image: a}]}
- {name: a priority class, object: {<<: *pod, spec: {containers: [*app], priorityClassName: patient}}}
- {name: a system priority class, object: {<<: *pod, spec: {containers: [*app], priorityClassName: system-node-critical}}}
- name: a runtime class
  object: {<<: *pod, spec: {containers: [*app], runtimeClassName: sandbox, tolerations: [{key: sandbox, operator: Equal, value: a}, {key: pool, operator: Equal, value: a}, {key: pool, value: a, effect: NoSchedule}]}}
- {name: a pod that tolerates everything, object: {<<: *pod, spec: {containers: [*app], tolerations: [{operator: Exists}]}}}
- name: a pod with its own token mount
  object:
    <<: *pod
    spec:
      volumes: [{name: own}]
      containers: [{<<: *app, volumeMounts: [{name: own, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}]
- {name: a mirror pod, object: {<<: *pod, metadata: {name: p, annotations: {kubernetes.io/config.mirror: x}}, spec: {containers: [*app], nodeName: node}}}
- {name: scheduling gates, object: {<<: *pod, spec: {containers: [*app], schedulingGates: [{name: wait}]}}}
- name: label keys join selectors
  object: &spread
    <<: *pod
    metadata: {name: p, labels: {app: a, tier: web}}
    spec:
      containers: [*app]
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [app]}]
      affinity:
        podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [*term]}
        podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: *term}]}
- name: AppArmor annotations and fields
  object:
    <<: *pod
    metadata: {name: p, annotations: {container.apparmor.security.beta.kubernetes.io/app: localhost/mine}}
    spec:
      securityContext: {appArmorProfile: {type: RuntimeDefault}}
      containers: [*app, {name: b, image: a}, {name: c, image: a, securityContext: {appArmorProfile: {type: Unconfined}}}]
- name: gated fields that take their holders with them
  object:
    <<: *pod
    spec:
      volumes: [{name: model, image: {reference: "model:1"}}, {name: own}]
      containers: [{<<: *app, lifecycle: {stopSignal: SIGINT}, volumeMounts: [{name: own, mountPath: /own}]}]
  since: 33
- name: an image volume and its mount
  since: 31
  object: {<<: *pod, spec: {volumes: [{name: model, image: {reference: "model:1"}}], containers: [{<<: *app, volumeMounts: [{name: model, mountPath: /m}]}]}}
- name: an image volume that is pulled every time
  since: 31
  object: {<<: *pod, spec: {containers: [*app], volumes: [{name: a, image: {reference: model}}, {name: b, image: {reference: model, pullPolicy: Never}}]}}
- name: restart policies of containers
  since: 34
  object: {<<: *pod, spec: {containers: [{<<: *app, restartPolicy: Always}], initContainers: [{name: init, image: a, restartPolicy: Never}]}}
- name: restart rules
  since: 34
  object: {<<: *pod, spec: {containers: [{<<: *app, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [3]}}]}]}}
- {name: a host name, since: 34, object: {<<: *pod, spec: {containers: [*app], hostnameOverride: other}}}
- {name: a pod's workload, since: 35, until: 35, object: {<<: *pod, spec: {containers: [*app], workloadRef: {name: a, podGroup: b}}}}
- {name: a pod's group, since: 36, object: {<<: *pod, spec: {containers: [*app], schedulingGroup: {podGroupName: a}}}}
- name: a variable from a file
  with: EnvFiles
  object: {<<: *pod, spec: {volumes: [{name: v}], containers: [{<<: *app, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: k}}}]}]}}
- name: a pod on a node with a zone
  object: &zoned {<<: *pod, metadata: {name: p, labels: {topology.kubernetes.io/zone: own}}, spec: {containers: [*app], nodeName: zoned}}
- {name: a pod on a node with a zone is edited, oldObject: *zoned, change: {metadata: {labels: {a: b}}}}
- {name: binding to a node with a zone, target: *pod, subresource: binding, object: &binding {apiVersion: v1, kind: Binding, metadata: {name: p, labels: {a: b}}, target: {kind: Node, name: zoned}}}
- {name: binding to a target with no kind, target: *pod, subresource: binding, object: {<<: *binding, target: {name: zoned}}}
- {name: the resource bindings and a node with a zone, object: *binding}
- name: a resize of the pod itself
  since: 34
  oldObject: {<<: *pod, spec: {automountServiceAccountToken: false, containers: [*app], resources: {limits: {cpu: 1, memory: 1Gi}}}}
  subresource: resize
  change: {spec: {resources: {limits: {cpu: 2}}}}
  with: InPlacePodLevelResourcesVerticalScaling
- name: gated fields of a pod's status
  since: 34
  oldObject: *pod
  subresource: status
  change:
    status:
      resources: {requests: {cpu: 1}}
      allocatedResources: {cpu: 1}
      containerStatuses: [{name: app, volumeMounts: [{name: v, mountPath: /v, volumeStatus: {image: {imageRef: a}}}]}]
- name: features of a node
  object: {apiVersion: v1, kind: Node, metadata: {name: node}, status: {declaredFeatures: [Able]}}
- name: gated fields of a driver
  object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: d}, spec: {tokenRequests: [{audience: a}], serviceAccountTokenInSecrets: true, preventPodSchedulingIfMissing: true}}
- name: terminating replicas
  oldObject: {apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: *controlled}
  subresource: status
  change: {status: {terminatingReplicas: 0}}
- name: an autoscaler's tolerance
  object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: h}, spec: {<<: *target, behavior: {scaleUp: {tolerance: 0.05}}}}
- name: a class of devices as an extended resource
  since: 34
  object: {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: c}, spec: {extendedResourceName: example.com/gpu}}
- name: gated sources of variables and files
  since: 34
  without: EnvFiles
  object:
    <<: *pod
    spec:
      containers: [{<<: *app, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: k}, fieldRef: {fieldPath: metadata.name}}}]}]
      volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {name: a, path: a}}, {podCertificate: {signerName: example.com/a, keyType: ED25519, keyPath: k}}]}}]
- {name: procMount, object: {<<: *pod, spec: {hostUsers: false, containers: [{<<: *app, securityContext: {procMount: Unmasked}}]}}}
- name: an ephemeral container
  oldObject: *pod
  subresource: ephemeralcontainers
  change: {spec: {hostPID: true, ephemeralContainers: [{name: debug, image: busybox}]}}
- name: a resize
  since: 33
  oldObject: {<<: *pod, spec: {automountServiceAccountToken: false, containers: [{<<: *app, resources: {requests: {cpu: 1}}}]}}
  subresource: resize
  change: {spec: {containers: [{name: app, image: other, resources: {requests: {cpu: 2}}}]}}
- name: a pod that is being deleted
  oldObject: {<<: *pod, metadata: {name: p, uid: given, generation: 4, finalizers: [example.com/a], deletionTimestamp: "2020-01-01T00:00:00Z", deletionGracePeriodSeconds: 0}}
  object: {<<: *pod, metadata: {name: p, finalizers: [example.com/a], labels: {a: b}}}
- {name: eviction, target: *pod, subresource: eviction, object: {apiVersion: policy/v1, kind: Eviction, metadata: {name: p}, deleteOptions: {gracePeriodSeconds: 0}}}
- {name: binding, target: *pod, subresource: binding, object: {apiVersion: v1, kind: Binding, metadata: {name: p}, target: {name: node}}}
- {name: the resource bindings, object: {apiVersion: v1, kind: Binding, metadata: {name: p}, target: {name: node}}}
- {name: exec, target: *pod, subresource: exec, object: {apiVersion: v1, kind: PodExecOptions, command: [sh, -c], stdin: true, tty: false}}
- {name: attach, target: *pod, subresource: attach, object: {apiVersion: v1, kind: PodAttachOptions, container: app}}
- {name: port forwarding, target: *pod, subresource: portforward, object: {apiVersion: v1, kind: PodPortForwardOptions, ports: [80]}}
- name: a token
  since: 34
  target: {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
  subresource: token
  object: {apiVersion: authentication.k8s.io/v1, kind: TokenRequest, metadata: {name: robot}, spec: {audiences: [a]}}

- {name: a headless service, object: {<<: *service, spec: {clusterIP: None, selector: {app: a}}}}
- {name: a headless service with no selector, object: {<<: *service, spec: {clusterIP: None}}}
- {name: an external name, object: {<<: *service, spec: {type: ExternalName, externalName: example.com}}}
- {name: client affinity, object: {<<: *service, spec: {sessionAffinity: ClientIP, externalIPs: [192.0.2.1], ipFamilyPolicy: PreferDualStack, ports: [{port: 80, targetPort: ""}]}}}
- {name: node ports, object: {<<: *service, spec: {type: NodePort, ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP, targetPort: dns}]}}}
- {name: a balancer without node ports, object: {<<: *service, spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{port: 80}]}}}
- {name: a balancer with a health check, oldObject: *balancer, change: {}}
- name: a balancer becomes a plain service
  oldObject: {<<: *balancer, status: {loadBalancer: {ingress: [{hostname: example.com}]}}}
  change: {spec: {type: ClusterIP}}
- {name: a balancer becomes an external name, oldObject: *balancer, change: {spec: {type: ExternalName, externalName: example.com}}}
- {name: a headless service gains a selector, oldObject: {<<: *service, spec: {clusterIP: None, ipFamilyPolicy: SingleStack}}, object: {<<: *service, spec: {selector: {app: a}, ports: [{port: 80}]}}}
- {name: a headless service stays as it is, oldObject: {<<: *service, spec: {clusterIP: None}}, change: {}}
- {name: a headless service loses its selector, oldObject: {<<: *service, spec: {clusterIP: None, selector: {app: a}}}, object: {<<: *service, spec: {clusterIP: None}}}

- {name: a claim from a snapshot, object: {<<: *claim, spec: {<<: *storage, dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: s}}}}
- {name: a claim from an unknown source, object: {<<: *claim, spec: {<<: *storage, dataSource: {apiGroup: example.com, kind: Seed, name: s}}}}
- {name: a claim from a reference, object: {<<: *claim, spec: {<<: *storage, storageClassName: "", dataSourceRef: {apiGroup: example.com, kind: Seed, name: s}}}}
- {name: a claim from another namespace, object: {<<: *claim, spec: {<<: *storage, dataSourceRef: {kind: PersistentVolumeClaim, name: s, namespace: other}}}}
- {name: a job shares its template's labels, object: {<<: *job, spec: {template: *once}}}
- {name: a job with labels of its own, object: {<<: *job, metadata: {generateName: j-, labels: {own: a}}, spec: {template: *once, parallelism: 2}}}
- {name: a job with its own selector, object: {<<: *job, spec: {template: *once, manualSelector: true, selector: {matchLabels: {app: a}}}}}
- name: an indexed job with a failure policy
  object:
    <<: *job
    spec: {template: *once, completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}
- name: a cron job with a failure policy
  since: 34
  object:
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: c}
    spec: {schedule: "@daily", jobTemplate: {spec: {template: *once, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}}
- name: a daemon set with a template generation
  oldObject: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: d, annotations: {deprecated.daemonset.template.generation: "5"}}, spec: *controlled}
  change: {spec: {updateStrategy: {type: OnDelete}}}
- name: a stateful set with part of a strategy
  object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: s}, spec: {<<: *controlled, updateStrategy: {type: RollingUpdate, rollingUpdate: {}}, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}
- name: an autoscaler with every kind of metric
  object:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: h, annotations: {autoscaling.alpha.kubernetes.io/metrics: "[]", own: a}}
    spec:
      <<: *target
      behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
      metrics:
        - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
        - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
        - {type: ContainerResource, containerResource: {name: cpu, container: app, target: {type: Utilization, averageUtilization: 50}}}
        - {type: Pods, pods: {metric: {name: hits, selector: {matchLabels: {b: c, a: d}, matchExpressions: [{values: [f], operator: In, key: e}]}}, target: {type: AverageValue, averageValue: 5}}}
        - {type: Object, object: {metric: {name: hits}, describedObject: {apiVersion: v1, name: s, kind: Service}, target: {type: AverageValue, averageValue: 5}}}
        - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 5}}}
- name: a v1 autoscaler that carries v2's fields
  object:
    apiVersion: autoscaling/v1
    kind: HorizontalPodAutoscaler
    metadata:
      name: h
      annotations:
        autoscaling.alpha.kubernetes.io/metrics: '[{"type":"Pods","pods":{"metricName":"hits","targetAverageValue":"5"}},{"type":"External","external":{"metricName":"queue","targetAverageValue":"2"}}]'
        autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp":{"SelectPolicy":"Max","Policies":[{"Type":"Pods","Value":1,"PeriodSeconds":60}]}}'
    spec: {<<: *target, targetCPUUtilizationPercentage: 50}
- name: alternatives for a device
  since: 33
  object:
    apiVersion: resource.k8s.io/v1beta1
    kind: ResourceClaim
    metadata: {name: c}
    spec: {devices: {requests: [{name: a, firstAvailable: [{name: b, deviceClassName: gpu}, {name: c, deviceClassName: gpu, allocationMode: All}]}]}}
- name: alternatives for a device, from the nested form
  since: 33
  object:
    apiVersion: resource.k8s.io/v1beta2
    kind: ResourceClaim
    metadata: {name: c}
    spec: {devices: {requests: [{name: a, firstAvailable: [{name: b, deviceClassName: gpu}]}, {name: d, exactly: {deviceClassName: gpu, adminAccess: false, allocationMode: All}}]}}
- name: gated fields of a request
  since: 34
  object: &gated-claim
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: c}
    spec:
      devices:
        requests:
          - {name: a, exactly: {deviceClassName: gpu, tolerations: [{key: a, value: b}], capacity: {requests: {memory: 1Gi}}}}
          - {name: b, firstAvailable: [{name: c, deviceClassName: gpu, tolerations: [{key: a, value: b}], capacity: {requests: {memory: 1Gi}}}]}
- name: a constraint that devices differ
  with: DRAConsumableCapacity
  object: {<<: *gated-claim, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: gpu}}], constraints: [{distinctAttribute: example.com/a}]}}}
- name: a gated constraint beside another
  since: 34
  without: DRAConsumableCapacity
  object: {<<: *gated-claim, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: gpu}}], constraints: [{matchAttribute: example.com/b, distinctAttribute: example.com/a}]}}}
- name: gated fields of an allocation
  since: 35
  oldObject: *gated-claim
  subresource: status
  change: &shares
    status:
      devices: [{driver: example.com, pool: p, device: d, shareID: 00000000-0000-4000-8000-000000000000}]
      allocation:
        devices:
          results:
            - {request: a, driver: example.com, pool: p, device: d, tolerations: [{key: a, value: b}], bindingConditions: [A], bindingFailureConditions: [B], consumedCapacity: {memory: 1}, shareID: 00000000-0000-4000-8000-000000000000}
- name: shares of a claim whose devices must differ
  since: 34
  until: 34
  oldObject: {<<: *gated-claim, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: gpu}}], constraints: [{distinctAttribute: example.com/a}]}}}
  subresource: status
  change: *shares
- name: devices with taints, capacity and conditions
  with: DRAConsumableCapacity
  object:
    apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: s}
    spec:
      driver: example.com
      perDeviceNodeSelection: true
      pool: {name: p, resourceSliceCount: 1}
      devices:
        - name: d
          allNodes: true
          taints: [{key: a, effect: NoSchedule}]
          attributes: {a: {int: 1, ints: [1]}}
          allowMultipleAllocations: true
          capacity: {memory: {value: 1024Mi, requestPolicy: {default: 1}}}
          bindingConditions: [A]
          bindingFailureConditions: [B]
          nodeAllocatableResourceMappings: {cpu: {}}
- name: gated fields of a slice
  since: 33
  without: DRAPartitionableDevices
  object:
    apiVersion: resource.k8s.io/v1beta2
    kind: ResourceSlice
    metadata: {name: s}
    spec:
      driver: example.com
      allNodes: true
      pool: {name: p, resourceSliceCount: 1}
      sharedCounters: [{name: a, counters: {memory: {value: 1}}}]
      devices: [{name: d, taints: [{key: a, effect: NoSchedule}], consumesCounters: [{counterSet: a, counters: {memory: {value: 1}}}], capacity: {memory: {value: 1, requestPolicy: {default: 1}}}}]
- {name: a claim with no requests, since: 32, object: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceClaim, metadata: {name: c}}}
- {name: a claim with an empty list of requests, since: 32, object: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceClaim, metadata: {name: c}, spec: {devices: {requests: []}}}}
- {name: a stored empty list, oldObject: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: []}, change: {}}

- name: a custom resource is pruned and defaulted
  object:
    <<: *widget
    metadata: {name: w, labels: {}, colour: red, creationTimestamp: null}
    extra: 1
    spec:
      size: null
      ratio: 2
      note: null
      maybe: null
      port: http
      parts: [null, {unknown: 1}]
      tags: {a: null, b: ""}
      limits: {a: null}
      loose: {a: {b: 1}, c: [{d: 2}], e: null}
      anything: null
      open: {a: null, b: {c: 1}, closed: {known: a, unknown: b}}
      rows: [{a: {b: 1}}]
      embedded: {apiVersion: v1, kind: Thing, metadata: {name: t, colour: red, labels: {}, creationTimestamp: null}, spec: {a: 1}}
- {name: a custom resource with no spec, oldObject: *widget, change: {spec: {}}}
- {name: a custom resource loses its status, oldObject: {<<: *widget, status: {size: 1}}, subresource: status, object: *widget}
