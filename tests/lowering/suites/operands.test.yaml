# Operands that are other fields, the further operators and kinds, and what their denials say.
apiVersion: vapc/v1
kind: TestSuite
anchors:
  - &web
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: app, image: ok/app, resources: {requests: {cpu: 100m}, limits: {cpu: 1100m}}}]}
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: m}}
  - &pod {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: bad/app, resources: {limits: {cpu: 1}}}]}}
  - &shell {apiVersion: v1, kind: PodExecOptions, command: [sh], container: app, stdout: true}
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: quota, annotations: {example.com/max-replicas: "8"}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: quota-odd, annotations: {example.com/max-replicas: many}}}
policies:
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: guaranteed}
    spec:
      namespaces: {names: [guaranteed]}
      match: {kinds: [Deployment]}
      rules: [{field: container.resources.requests, equals: {$field: container.resources.limits}}]
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: ports}
    spec:
      namespaces: {names: [ports]}
      match: {kinds: [Deployment]}
      rules:
        - {field: pod.spec.securityContext.fsGroup, optional: true, max: {$field: "pod.spec.securityContext.supplementalGroups[*]"}}
        - field: "container.ports[*].hostPort"
          optional: true
          min: {$field: "container.ports[*].containerPort"}
          max: {$field: "container.ports[*].containerPort", times: 2}
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: one-gpu}
    spec:
      namespaces: {names: [one-gpu]}
      match: {kinds: [AnyClaim]}
      rules: [{field: deviceRequest.deviceClassName, equals: gpu, some: true}]
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: ratio}
    spec:
      help: https://example.com/limits
      namespaces: {names: [ratio]}
      match: {kinds: [Deployment]}
      rules:
        - {field: container.resources.limits.cpu, max: {$field: container.resources.requests.cpu, times: 11}}
        - {name: few, field: spec.replicas, max: 3, enforcement: warn, help: Ask for more.}
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: quota}
    spec:
      namespaces: {names: [quota*], exclude: ["*-free"]}
      match: {kinds: [Deployment]}
      rules:
        - field: spec.replicas
          max: {$field: 'namespaceObject.metadata.annotations["example.com/max-replicas"]', default: 5}
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: keys}
    spec:
      namespaces: {names: [keys]}
      match: {kinds: [ConfigMap]}
      rules:
        - {name: no-old-keys, field: keys(metadata.annotations), notMatches: 'old\..*'}
        - {name: ranges, field: 'metadata.annotations["ranges.example.com/*"]', within: [192.0.2.0/24]}
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: spread}
    spec:
      namespaces: {names: [spread]}
      match: {kinds: [Deployment]}
      rules:
        - {name: zone, field: "pod.spec.tolerations[*].key", like: "*/zone", some: true}
        - {name: exists, field: pod.spec.tolerations, contains: {operator: Exists, value: ""}}
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: each}
    spec:
      namespaces: {names: [each]}
      match: {kinds: [Pod]}
      rules:
        - {name: trusted, each: container, cel: container.image.startsWith('ok/'), message: Use our registry.}
        - {name: limited, each: container, cel: has(container.resources.limits)}
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: always}
    spec:
      namespaces: {names: [always]}
      match: {kinds: [ConfigMap], callers: {users: [bob]}}
      rules: [{field: data.a, required: true, onUpdate: always}]
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: all}
    spec:
      namespaces: {names: [all]}
      match: {kinds: ["*"]}
      rules: [{field: metadata.annotations.retired, forbidden: true}]
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: claims}
    spec:
      namespaces: {names: [claims]}
      match: {kinds: [AnyClaim]}
      rules: [{field: deviceRequest.deviceClassName, noneOf: [h100]}]
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: shells}
    spec:
      namespaces: {names: [shells]}
      match: {kinds: [Pod/exec]}
      rules: [{field: "command[*]", noneOf: [sh]}]
  - apiVersion: vapc/v1
    kind: FieldMutability
    metadata: {name: tier}
    spec:
      namespaces: {names: [tier]}
      kind: ConfigMap
      mutable:
        - {field: 'metadata.labels["tier.example.com/*"]', by: {users: [ann]}, onCreate: true}
        - {field: data.owner, required: true}
cases:
  - {name: exactly the multiple, namespace: ratio, object: *web, expect: {verdict: allow, rules: []}}
  - name: just past it
    namespace: ratio
    object: *web
    set: {container.resources.limits.cpu: 1101m}
    expect:
      verdict: deny
      message: >-
        container[app].resources.limits.cpu is 1101m, container[app].resources.requests.cpu is 100m; each
        container.resources.limits.cpu must be at most 11 times container.resources.requests.cpu. https://example.com/limits
  - name: a rule's own enforcement and help
    namespace: ratio
    object: *web
    set: {spec.replicas: 4}
    expect: {verdict: allow, rules: [ratio/few], warnings: ["is 4; it must be at most 3. Ask for more. https://example.com/limits"]}

  - {name: the namespace's bound, namespace: quota, object: *web, set: {spec.replicas: 8}, expect: allow}
  - {name: past that, namespace: quota, object: *web, set: {spec.replicas: 9}, expect: deny}
  - name: through /scale
    namespace: quota
    subresource: scale
    oldObject: *web
    object: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web}, spec: {replicas: 9}}
    expect: deny
  - {name: the default stands in, namespace: quota-b, object: *web, set: {spec.replicas: 6}, expect: deny}
  - {name: a bound that is no number, namespace: quota-odd, object: *web, expect: {verdict: deny, message: is "many"}}
  - {name: a namespace that a glob excludes, namespace: quota-free, object: *web, set: {spec.replicas: 9}, expect: allow}

  - name: a key
    namespace: keys
    object: *map
    set: {'metadata.annotations["old.example.com/a"]': x}
    expect: {rules: [keys/no-old-keys], message: a key of metadata.annotations is "old.example.com/a"}
  - name: a CIDR inside the range
    namespace: keys
    object: *map
    set: {metadata.annotations: {ranges.example.com/a: 192.0.2.128/25, other: x}}
    expect: allow
  - name: one that is wider
    namespace: keys
    object: *map
    set: {metadata.annotations: {ranges.example.com/a: 192.0.2.0/23}}
    expect: {verdict: deny, rules: [keys/ranges]}

  - name: one item is enough
    namespace: spread
    object: *web
    set: {pod.spec.tolerations: [{key: a, value: b}, {key: example.com/zone, operator: Exists}]}
    expect: allow
  - name: the denial lists what there is
    namespace: spread
    object: *web
    set: {pod.spec.tolerations: [{key: a, operator: Exists}, {key: b, value: c}]}
    expect: {rules: [spread/zone], message: 'pod.spec.tolerations[*].key is ["a", "b"]; some pod.spec.tolerations[*].key must'}

  - {name: each names the container, namespace: each, object: *pod, expect: {message: "container[app] fails; Use our registry.", verdict: deny}}
  - name: and lets a debugger in beside an old fault, without limits
    namespace: each
    subresource: ephemeralcontainers
    oldObject: *pod
    set: {spec.ephemeralContainers: [{name: debug, image: ok/debug}]}
    expect: allow

  - {name: an old fault is refused, namespace: always, user: {username: bob}, oldObject: *map, set: {data.b: "1"}, expect: deny}
  - {name: only for those callers, namespace: always, oldObject: *map, set: {data.b: "1"}, expect: allow}
  - name: a deletion can still finish
    namespace: always
    user: {username: bob}
    oldObject:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: m, deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: [example.com/a, example.com/b]}
    set: {metadata.finalizers: [example.com/b]}
    expect: allow

  - {name: any kind, namespace: all, object: *web, set: {metadata.annotations.retired: x}, expect: deny}
  - {name: its status too, namespace: all, subresource: status, oldObject: *web, set: {metadata.annotations.retired: x}, expect: deny}
  - {name: a pod, namespace: all, object: *pod, set: {metadata.annotations.retired: x}, expect: deny}
  - name: a Secret, whose annotations are not shown
    namespace: all
    object: {apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {retired: x}}}
    expect: {verdict: deny, message: metadata.annotations.retired is set;}
  - name: a Namespace, whatever its name
    object: {apiVersion: v1, kind: Namespace, metadata: {name: other, annotations: {retired: x}}}
    expect: deny
  - name: but no lease
    namespace: all
    object: {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: l, annotations: {retired: x}}}
    expect: allow

  - name: an alternative in a template
    namespace: claims
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaimTemplate
      metadata: {name: t}
      spec: {spec: {devices: {requests: [{name: gpu, firstAvailable: [{name: a, deviceClassName: t4}, {name: b, deviceClassName: h100}]}]}}}
    expect: {verdict: deny, message: 'deviceRequest[gpu][b].deviceClassName is "h100"'}
  - name: a request in another version
    namespace: claims
    object: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceClaim, metadata: {name: c}, spec: {devices: {requests: [{name: gpu, deviceClassName: h100}]}}}
    expect: {verdict: deny, message: 'deviceRequest[gpu].deviceClassName is "h100"'}

  - {name: a shell, namespace: shells, operation: CONNECT, subresource: exec, resourceName: p, object: *shell, expect: deny}

  - {name: nobody else sets a label at creation, namespace: tier, object: *map, set: {data.owner: a, metadata.labels: {tier.example.com/gpu: a}}, expect: deny}
  - {name: ann does, namespace: tier, user: {username: ann}, object: *map, set: {data.owner: a, metadata.labels: {tier.example.com/gpu: a}}, expect: allow}
  - {name: nor adds one later, namespace: tier, oldObject: *map, set: {metadata.labels: {tier.example.com/gpu: a}}, expect: deny}
  - {name: other labels are free, namespace: tier, oldObject: *map, set: {metadata.labels: {gpu: a}}, expect: allow}
  - {name: a required field, namespace: tier, object: *map, expect: {rules: [tier/required-data-owner]}}

  - name: two maps of quantities are compared by amount
    namespace: guaranteed
    object: *web
    set: {container.resources: {requests: {memory: 1Ki}, limits: {memory: 1024}}}
    expect: allow
  - {name: and differ by one amount, namespace: guaranteed, object: *web, expect: deny}
  - name: or by one key
    namespace: guaranteed
    object: *web
    set: {container.resources: {requests: {cpu: 1}, limits: {cpu: 1, memory: 1Ki}}}
    expect: deny
  - name: a value that is held to each of a list is shown
    namespace: ports
    object: *web
    set: {pod.spec.securityContext: {fsGroup: 5, supplementalGroups: [9, 4]}}
    expect: {verdict: deny, message: pod.spec.securityContext.fsGroup is 5}
  - name: an operand of two operators is shown once
    namespace: ports
    object: *web
    set: {container.ports: [{containerPort: 10, hostPort: 30}]}
    expect: {verdict: deny, message: "hostPort is 30, container[app].ports[10/TCP].containerPort is 10; each"}
  - name: some shows what each way to meet a request has
    namespace: one-gpu
    object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaim
      metadata: {name: c}
      spec:
        devices:
          requests:
            - {name: a, exactly: {deviceClassName: nic}}
            - {name: b, firstAvailable: [{name: c, deviceClassName: tpu}, {name: d, deviceClassName: fpga}]}
    expect: {verdict: deny, message: 'deviceRequest.deviceClassName is ["nic", "tpu", "fpga"]'}
