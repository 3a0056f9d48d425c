# What exists before the requests of the other two files.
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}
- {apiVersion: v1, kind: Node, metadata: {name: zoned, labels: {topology.kubernetes.io/zone: z, topology.kubernetes.io/region: r, other: a}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: other}}
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: puller}, imagePullSecrets: [{name: registry}], automountServiceAccountToken: false}
- apiVersion: v1
  kind: LimitRange
  metadata: {name: limits, namespace: limited}
  spec: {limits: [{type: Container, max: {memory: 1Gi}, default: {cpu: 0.5}, defaultRequest: {cpu: 100m}}]}
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: limited}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 10, globalDefault: true}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: patient}, value: 5000, preemptionPolicy: Never}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
  provisioner: example.com/disk
- apiVersion: networking.k8s.io/v1
  kind: IngressClass
  metadata: {name: edge, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}
  spec: {controller: example.com/edge}
- apiVersion: node.k8s.io/v1
  kind: RuntimeClass
  metadata: {name: sandbox}
  handler: sandbox
  overhead: {podFixed: {cpu: 0.25, memory: 1024Ki}}
  scheduling:
    nodeSelector: {sandbox: "true"}
    tolerations: [{key: sandbox, operator: Exists}, {key: pool, value: a}, {key: node.kubernetes.io/not-ready, operator: Exists}]
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Widget, plural: widgets}
    versions:
      - name: v1
        served: true
        storage: true
        subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size, labelSelectorPath: .status.selector}}
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  size: {type: integer, default: 3}
                  ratio: {type: number}
                  note: {type: string}
                  maybe: {type: string, nullable: true, default: x}
                  port: {x-kubernetes-int-or-string: true}
                  nested: {type: object, default: {}, properties: {depth: {type: integer, default: 2}}}
                  parts: {type: array, items: {type: object, default: {}, properties: {weight: {type: integer, default: 1}}}}
                  tags: {type: object, additionalProperties: {type: string}}
                  limits: {type: object, additionalProperties: {type: integer, default: 7}}
                  loose: {type: object, additionalProperties: true}
                  anything: {x-kubernetes-preserve-unknown-fields: true}
                  open:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties: {closed: {type: object, properties: {known: {type: string}}}}
                  rows: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
                  embedded: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              status:
                type: object
                properties: {size: {type: integer}, selector: {type: string}, phase: {type: string, default: New}}
      - name: v2
        served: true
        storage: false
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec: {type: object, properties: {size: {type: integer}, colour: {type: string, default: red}}}
              status: {type: object, properties: {size: {type: integer}}}
