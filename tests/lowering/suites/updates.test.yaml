# An UPDATE is refused exactly if the new object has a fault that the old one lacks. Each spec has its own namespace.
apiVersion: vapc/v1
kind: TestSuite
anchors:
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: m, labels: {locked: "true"}}, data: {a: "1"}}
  - &web
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers: [{name: app, image: bad/app}]
          volumes: [{name: logs, hostPath: {path: /var/log}}]
  - &zones {apiVersion: example.com/v1, kind: Pool, metadata: {name: p}, zones: {a: {size: 1}, b: {size: 1}}}
  - &pools {apiVersion: example.com/v1, kind: Pool, metadata: {name: p}, spec: {pools: {a: {size: 9}}}}
cluster:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: pools.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Pool, plural: pools}
      versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
                zones:
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      size: {type: integer}
                      tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                      disks: {type: array, items: {type: object, properties: {size: {type: integer}}}}
policies:
  - apiVersion: vapc/v1
    kind: FieldMutability
    metadata: {name: each-zone}
    spec: {namespaces: {names: [each-zone]}, kind: Pool, frozen: [zones], mutable: [{field: zones.a.size}, {field: "zones[*].tags"}]}
  - apiVersion: vapc/v1
    kind: FieldMutability
    metadata: {name: one-zone}
    spec:
      namespaces: {names: [one-zone]}
      kind: Pool
      frozen: ["zones[*].size", "zones[*].tags", "zones[*].disks[*].size"]
      mutable: [{field: "zones.a.disks[*].size"}, {field: zones.a.size}, {field: 'zones["*"].size'}]
      items: [{field: zones.b.tags}, {field: zones.b.disks}]
  - apiVersion: vapc/v1
    kind: FieldMutability
    metadata: {name: zones}
    spec: {namespaces: {names: [zones]}, kind: Pool, frozen: [zones], mutable: [{field: zones.a.size}, {field: 'zones["*"]'}]}
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: status}
    spec:
      namespaces: {names: [status]}
      match: {kinds: [AnyPod]}
      rules:
        - {name: image, field: container.image, like: ok/*, when: [{field: metadata.labels.env, equals: prod}]}
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: lock}
    spec:
      namespaces: {names: [lock]}
      match: {kinds: [ConfigMap]}
      rules: [{field: data, immutable: true, when: [{field: metadata.labels.locked, equals: "true"}]}]
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: two-lists}
    spec:
      namespaces: {names: [two-lists]}
      match: {kinds: [Deployment]}
      rules:
        - anyOf:
            - {field: container.securityContext.runAsNonRoot, equals: true}
            - {field: "pod.spec.volumes[*].hostPath", forbidden: true}
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: untyped}
    spec:
      namespaces: {names: [untyped]}
      match: {kinds: [Pool]}
      rules: [{field: "spec.pools[*].size", max: 5}]
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: stored}
    spec:
      namespaces: {names: [stored]}
      match: {kinds: [Service]}
      rules: [{field: "spec.ports[*]", noneOf: [{port: 22}]}]
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: amounts}
    spec:
      namespaces: {names: [amounts]}
      match: {kinds: [Deployment]}
      rules: [{field: container.resources.limits, equals: {cpu: 0.5, memory: 1Ki}}]
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: both}
    spec:
      namespaces: {names: [both]}
      match: {kinds: [ConfigMap], operations: [CREATE, UPDATE, DELETE]}
      rules: [{cel: "object.?data == oldObject.?data && oldObject.metadata.name != 'kept'", message: No change.}]
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: guarded}
    spec:
      namespaces: {names: [guarded]}
      match: {kinds: [Deployment]}
      rules:
        - cel: has(object.spec.template.metadata.labels) && object.metadata.labels.team == 'a' // The owner.
          message: Not team a.
  - apiVersion: vapc/v1
    kind: Policy
    metadata: {name: nested}
    spec:
      namespaces: {names: [nested]}
      match: {kinds: [ConfigMap]}
      rules:
        - cel: "((object.data.a == '1' ? object.data.b == '1' : true) ? object.data.c == '1' : false) ? true : false"
          message: Nested.
cases:
  - name: one request cannot drop a lock and edit what it guarded
    namespace: lock
    oldObject: *map
    set: {metadata.labels: null, data.a: "2"}
    expect: {verdict: deny, message: 'data is immutable when metadata.labels.locked is "true"'}
  - {name: it can drop the lock, namespace: lock, oldObject: *map, set: {metadata.labels: null}, expect: allow}

  - {name: old faults in two lists stay, namespace: two-lists, oldObject: *web, set: {spec.replicas: 2}, expect: allow}
  - name: and admit no further mount
    namespace: two-lists
    oldObject: *web
    set: {pod.spec.volumes: [{name: logs, hostPath: {path: /var/log}}, {name: root, hostPath: {path: /}}]}
    expect: deny
  - name: nor another path
    namespace: two-lists
    oldObject: *web
    set: {pod.spec.volumes: [{name: logs, hostPath: {path: /}}]}
    expect: deny

  - {name: an untyped entry keeps its fault, namespace: untyped, oldObject: *pools, set: {spec.pools.b.size: 1}, expect: allow}
  - {name: a new key cannot copy it, namespace: untyped, oldObject: *pools, set: {spec.pools.b.size: 9}, expect: deny}

  - name: an operand gets the defaults that the object gets
    namespace: stored
    object: {apiVersion: v1, kind: Service, metadata: {name: s}, spec: {clusterIP: None, ports: [{port: 22}]}}
    expect: {verdict: deny, message: 'must not be {"port": 22}'}
  - name: and its quantities count by amount
    namespace: amounts
    object: *web
    set: {container.resources.limits: {cpu: 0.5, memory: 1024}}
    expect: allow
  - {name: with no part missing, namespace: amounts, object: *web, set: {container.resources.limits.cpu: 0.5}, expect: deny}

  - {name: a test for a field is no test for a null oldObject, namespace: both, object: *map, expect: allow}
  - {name: the comparison holds in an UPDATE, namespace: both, oldObject: *map, set: {data.a: "2"}, expect: deny}
  - {name: DELETE skips the comparison, namespace: both, oldObject: *map, expect: allow}
  - name: and keeps what reads only the old object
    namespace: both
    oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: kept}}
    expect: deny

  - name: a field is guarded only by a test of its own path
    namespace: guarded
    oldObject: *web
    set: {metadata.labels.team: b}
    expect: allow
  - name: an old object fails where a nested test cannot be evaluated
    namespace: nested
    oldObject: *map
    set: {data.b: "2"}
    expect: allow
  - name: and holds where that branch is not taken
    namespace: nested
    oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {a: "2", c: "1"}}
    set: {data.c: "2"}
    expect: {verdict: deny, message: Nested.}

  - name: a policy that a write of the status skips still counts as met
    namespace: status
    subresource: status
    oldObject: &faulty {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: bad/app}]}}
    set: {status.message: m}
    expect: {verdict: allow, rules: [], ran: [status]}
  - name: a write of the status is checked if it changes a label
    namespace: status
    subresource: status
    oldObject: *faulty
    set: {metadata.labels.env: prod}
    expect: {verdict: deny, rules: [status/image]}
  - name: and so is a write of a template, wherever its kind keeps it
    namespace: status
    oldObject:
      apiVersion: v1
      kind: PodTemplate
      metadata: {name: t, labels: {env: prod}}
      template: {spec: {containers: [{name: app, image: ok/app}]}}
    set: {container.image: bad/app}
    expect: {verdict: deny, rules: [status/image]}

  - {name: an entry may appear with only a mutable field, namespace: zones, oldObject: *pools, set: {zones.a.size: 1}, expect: allow}
  - {name: but not with another, namespace: zones, oldObject: *pools, set: {zones.a: {size: 1, tags: [x]}}, expect: deny}
  - {name: nor where a path makes each entry an item, namespace: each-zone, oldObject: *pools, set: {zones.a.size: 1}, expect: deny}
  - {name: nor under another key, namespace: zones, oldObject: *pools, set: {zones.b.size: 1}, expect: deny}

  - {name: a named entry is narrower than every entry, namespace: one-zone, oldObject: *zones, set: {zones.a.size: 2, zones.b.tags: [x]}, expect: allow}
  - {name: and opens no other entry, namespace: one-zone, oldObject: *zones, set: {zones.b.size: 2}, expect: deny}
  - {name: or list, namespace: one-zone, oldObject: *zones, set: {zones.a.tags: [x]}, expect: deny}
  - {name: a mutable field lets no item in, namespace: one-zone, oldObject: *zones, set: {zones.a.disks: [{size: 1}]}, expect: deny}
  - {name: as items does, namespace: one-zone, oldObject: *zones, set: {zones.b.disks: [{size: 1}]}, expect: allow}
  - {name: a star in a key that is no label is itself, namespace: zones, oldObject: *zones, set: {'zones["*"].size': 1}, expect: allow}
  - {name: and stands for no other key, namespace: zones, oldObject: *zones, set: {zones.b.size: 2}, expect: deny}
