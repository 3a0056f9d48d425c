# A small valid object of each kind. `status` is a valid status, and `change` a valid change, as a merge patch.
# `since` and `until` are minor releases.
- shared:
    - &pod {containers: [{name: app, image: "nginx:1"}]}
    - &template {metadata: {labels: {app: a}}, spec: *pod}
    - &controlled {selector: {matchLabels: {app: a}}, template: *template}
    - &job {template: {spec: {<<: *pod, restartPolicy: Never}}}
    - &condition {type: Ready, status: "True", reason: Fine, message: fine, lastTransitionTime: "2020-01-01T02:00:00+02:00"}
    - &rule {apiGroups: [example.org], apiVersions: [v1], operations: [CREATE], resources: [things]}
    - &hook {name: a.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: s, namespace: default}}, rules: [*rule]}
    - &claim {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}
    - &flat-claim {devices: {requests: [{name: gpu, deviceClassName: gpu}]}}
    - &allocated {allocation: {devices: {results: [{request: gpu, driver: gpu.example.com, pool: p, device: d}]}}}
    - &slice {driver: gpu.example.com, nodeName: node, pool: {name: p, resourceSliceCount: 1}}
    - &autoscaled {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3}

- {object: {apiVersion: v1, kind: ConfigMap, data: {a: b}, binaryData: {c: aGk=}}, change: {data: {a: c}}}
- {object: {apiVersion: v1, kind: Secret, stringData: {a: é}, data: {a: aGk=, b: ""}}, change: {stringData: {c: d}}}
- {object: {apiVersion: v1, kind: Endpoints, subsets: [{addresses: [{ip: 10.0.0.2}, {ip: 10.0.0.1}], ports: [{port: 80}]}]}, change: {subsets: []}}
- {object: {apiVersion: v1, kind: Event, involvedObject: {kind: Pod, namespace: default, name: p}, message: m, count: 2}, change: {count: 3}}
- object: {apiVersion: v1, kind: LimitRange, metadata: {namespace: other}, spec: {limits: [{type: Container, max: {cpu: 2}, min: {memory: 1Mi}}]}}
  change: {spec: {limits: []}}
- {object: {apiVersion: v1, kind: Namespace}, status: {phase: Active, conditions: [{type: A, status: "True"}]}, change: {spec: {finalizers: []}}}
- object: {apiVersion: v1, kind: Node, spec: {podCIDR: 10.1.0.0/24}}
  status: {capacity: {cpu: 4, memory: 1024Mi}}
  change: {spec: {unschedulable: true}}
- object: {apiVersion: v1, kind: PersistentVolume, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}
  status: {phase: Available}
  change: {spec: {persistentVolumeReclaimPolicy: Delete}}
- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  status: {phase: Bound}
  change: {spec: {volumeName: disk}}
- {object: {apiVersion: v1, kind: Pod, spec: *pod}, status: {phase: Running, podIP: 10.0.0.1}, change: {spec: {activeDeadlineSeconds: 5}}}
- {object: {apiVersion: v1, kind: PodTemplate, template: *template}, change: {template: {spec: {hostPID: true}}}}
- {object: {apiVersion: v1, kind: ReplicationController, spec: {template: *template}}, status: {replicas: 1}, change: {spec: {replicas: 0}}}
- {object: {apiVersion: v1, kind: ResourceQuota, metadata: {namespace: other}, spec: {hard: {pods: 5}}}, status: {used: {pods: 1}}, change: {spec: {hard: {pods: 6}}}}
- object: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
  change: {spec: {selector: {app: a}}}
- {object: {apiVersion: v1, kind: ServiceAccount, secrets: [{name: s, kind: Secret}]}, change: {automountServiceAccountToken: false}}

- {object: {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: [*hook]}, change: {webhooks: []}}
- {object: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, webhooks: [*hook]}, change: {webhooks: []}}
- object: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [*rule]}, validations: [{expression: "true"}]}}
  status: {observedGeneration: 1}
  change: {spec: {failurePolicy: Ignore}}
- object:
    apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingAdmissionPolicy
    spec: {matchConstraints: {resourceRules: [*rule]}, reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'test', path: '/a'}]"}}]}
  change: {spec: {failurePolicy: Ignore}}
- object: {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicyBinding, spec: {policyName: none, matchResources: {}}}
  change: {spec: {policyName: other}}
- object: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, spec: {policyName: none, validationActions: [Deny], matchResources: {}}}
  change: {spec: {validationActions: [Warn]}}
- object:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: gadgets.example.com}
    spec:
      group: example.com
      scope: Cluster
      names: {kind: Gadget, plural: gadgets}
      versions:
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: {type: object, properties: {a: {type: array, items: {type: number, minimum: 1, default: 2}}, b: {type: object, additionalProperties: true}}}}
  change: {spec: {names: {shortNames: [gd]}}}
- object: {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.example.net}, spec: {group: example.net, version: v1, groupPriorityMinimum: 100, versionPriority: 1}}
  change: {spec: {versionPriority: 2}}
- {object: {apiVersion: apps/v1, kind: ControllerRevision, revision: 1, data: {a: {b: null}}}, change: {revision: 2}}
- {object: {apiVersion: apps/v1, kind: DaemonSet, spec: *controlled}, status: {numberReady: 1}, change: {spec: {template: {spec: {hostPID: true}}}}}
- {object: {apiVersion: apps/v1, kind: Deployment, spec: *controlled}, status: {replicas: 2}, change: {spec: {strategy: {type: Recreate}}}}
- object:
    apiVersion: apps/v1
    kind: ReplicaSet
    spec:
      template: *template
      selector: {matchLabels: {app: a}, matchExpressions: [{key: z, operator: DoesNotExist}, {key: b, operator: NotIn, values: [d, c]}]}
  status: {replicas: 1}
  change: {spec: {replicas: 2}}
- object:
    apiVersion: apps/v1
    kind: StatefulSet
    spec: {<<: *controlled, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]}
  status: {replicas: 1}
  change: {spec: {updateStrategy: {type: RollingUpdate}}}
- {object: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, spec: *autoscaled}, status: {currentCPUUtilizationPercentage: 5, desiredReplicas: 1}, change: {spec: {maxReplicas: 4}}}
- object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: *autoscaled}
  status:
    desiredReplicas: 1
    conditions: [*condition]
    currentMetrics:
      - {type: Resource, resource: {name: cpu, current: {averageUtilization: 5, averageValue: 10m}}}
      - {type: External, external: {metric: {name: queue}, current: {averageValue: 3}}}
      - {type: Object, object: {metric: {name: hits}, describedObject: {kind: Service, name: s}, current: {value: 3}}}
  change: {spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}
- {object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "* * * * *", jobTemplate: {spec: *job}}}, status: {lastScheduleTime: "2020-01-01T00:00:00.5Z"}, change: {spec: {suspend: true}}}
- {object: {apiVersion: batch/v1, kind: Job, spec: *job}, status: {active: 1, startTime: "2020-01-01T00:00:00Z"}, change: {spec: {parallelism: 2, completions: 1}}}
- object:
    apiVersion: certificates.k8s.io/v1
    kind: CertificateSigningRequest
    spec:
      signerName: example.com/signer
      usages: [client auth]
      username: admin
      uid: "1"
      groups: [system:masters, system:authenticated]
      request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUE1FTUNBUUF3RURFT01Bd0dBMVVFQXd3RmNISnZZbVV3S2pBRkJnTXJaWEFESVFEaTAzcVhHa1kzZi9hUwpBNTNFTWtnUzJOYUNWY01vV3pFVTRFKzZiSzZMaXFBQU1BVUdBeXRsY0FOQkFJV3BDSm5UN1h6a0lleVZLSXVGCmFjOEdiSlZNYVhuZXJKVW1jVnFYSllta2MyZEtxMnZEMkJMK3Z2eVhaR052cnFHVEgrZFo5dit5QS9MNzVoVUgKcHdBPQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
  status: {conditions: [{type: Seen, status: "True"}]}
  change: {spec: {expirationSeconds: 700}}
- {object: {apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {renewTime: "2020-01-01T01:00:00.250000+01:00"}}, change: {spec: {holderIdentity: a}}}
- {object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [{addresses: [10.0.0.1]}], ports: [{port: 80}]}, change: {ports: []}}
- object: {apiVersion: events.k8s.io/v1, kind: Event, eventTime: "2020-01-01T00:00:00.000000Z", action: a, reason: r, type: Normal, note: text, reportingController: example.com/c, reportingInstance: i, regarding: {kind: Pod, namespace: default, name: p}}
  change: {series: {count: 2, lastObservedTime: "2020-01-01T00:00:01.000000Z"}}
- object: {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, spec: {priorityLevelConfiguration: {name: catch-all}}}
  versions: [v1, v1beta3]
  change: {spec: {matchingPrecedence: 900}}
- object: {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}}
  versions: [v1, v1beta3]
  change: {spec: {limited: {lendablePercent: 5}}}
- object: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: s, port: {number: 80}}}}}
  status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
  change: {spec: {ingressClassName: other}}
- {object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/c, parameters: {kind: Config, name: c}}}, change: {spec: {parameters: {name: d}}}}
- {object: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 192.0.2.7}, spec: {parentRef: {resource: services, name: s}}}}
- {object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {ingress: [{ports: [{port: 80}]}]}}, change: {spec: {egress: [{}]}}}
- {object: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, spec: {cidrs: [10.200.0.0/24]}}}
- {object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: h}, change: {overhead: {podFixed: {cpu: 0.0001}}}}
- {object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1}}, status: {currentHealthy: 1}, change: {spec: {selector: {}}}}
- {object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}, change: {rules: [{verbs: [get], nonResourceURLs: [/x]}]}}
- {object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: none}}, change: {subjects: [{kind: Group, name: g}]}}
- {object: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}, change: {rules: []}}
- {object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: none}}, change: {subjects: [{kind: User, name: u}, {kind: ServiceAccount, name: s}]}}
- {object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1}, change: {description: d}}
- {object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver}, change: {spec: {requiresRepublish: true}}}
- {object: {apiVersion: storage.k8s.io/v1, kind: CSINode}, change: {spec: {drivers: [{name: d.example.com, nodeID: i, allocatable: {count: 0}}]}}}
- {object: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, storageClassName: standard}, change: {capacity: 0.0001}}
- {object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/disk}, change: {allowVolumeExpansion: true}}
- {object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, spec: {attacher: a, nodeName: node, source: {persistentVolumeName: disk}}}, status: {attached: true}}
- {object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: d.example.com, parameters: {a: b}}}

- {object: {apiVersion: resource.k8s.io/v1, kind: DeviceClass}, versions: [v1, v1beta2, v1beta1, v1alpha3], change: {spec: {selectors: [{cel: {expression: "true"}}]}}}
- {object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: *claim}, versions: [v1, v1beta2], status: *allocated}
- {object: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceClaim, spec: *flat-claim}, versions: [v1beta1, v1alpha3], status: *allocated}
- {object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, spec: {spec: *claim}}, versions: [v1, v1beta2]}
- {object: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceClaimTemplate, spec: {spec: *flat-claim}}, versions: [v1beta1, v1alpha3]}
- object: {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, spec: {<<: *slice, devices: [{name: d, capacity: {memory: {value: 1024Mi}}}, {name: bare}]}}
  versions: [v1, v1beta2]
  change: {spec: {devices: []}}
- {object: {apiVersion: resource.k8s.io/v1beta1, kind: ResourceSlice, spec: {<<: *slice, devices: [{name: d, basic: {capacity: {memory: {value: 1Gi}}}}]}}, change: {spec: {devices: null}}}
- {object: {apiVersion: resource.k8s.io/v1alpha3, kind: ResourceSlice, spec: {<<: *slice, devices: [{name: d, basic: {capacity: {memory: 1Gi}}}]}}, change: {spec: {devices: null}}}
- {object: {apiVersion: resource.k8s.io/v1alpha2, kind: ResourceClaim, spec: {resourceClassName: gpu}}, status: {driverName: gpu.example.com}}
- {object: {apiVersion: resource.k8s.io/v1alpha2, kind: ResourceClaimTemplate, spec: {spec: {resourceClassName: gpu}}}}
- {object: {apiVersion: resource.k8s.io/v1alpha2, kind: ResourceClass, driverName: gpu.example.com}}

- {object: {apiVersion: example.com/v1, kind: Widget, spec: {note: a}}, status: {size: 2, selector: app=a}, change: {spec: {note: b}}}
- {object: {apiVersion: example.com/v2, kind: Widget, spec: {size: 1}}, status: {size: 2}, change: {spec: {size: 2}}}
