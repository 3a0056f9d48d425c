# One node with two NICs and twelve B200s. Of the namespaces, policies/device-access.yaml allows only lab.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {example.com/gpu-tier: research}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: lab}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop}}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-1}
    status: {capacity: {cpu: "8", memory: 8Gi, pods: "20"}}
  - apiVersion: resource.k8s.io/v1
    kind: DeviceClass
    metadata: {name: nic.example.com}
    spec: {selectors: [{cel: {expression: device.driver == "nic.example.com"}}]}
  - apiVersion: resource.k8s.io/v1
    kind: DeviceClass
    metadata: {name: b200.example.com}
    spec:
      selectors: &b200 [{cel: {expression: device.driver == "b200.example.com"}}]
      extendedResourceName: example.com/b200
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: any-gpu}, spec: {selectors: *b200}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: nics}
    spec:
      driver: nic.example.com
      nodeName: node-1
      pool: &pool {name: node-1, generation: 1, resourceSliceCount: 1}
      devices: [{name: eth1}, {name: eth2}]
  - apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: gpus}
    spec:
      driver: b200.example.com
      nodeName: node-1
      pool: *pool
      devices: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}, {name: f},
        {name: g}, {name: h}, {name: i}, {name: j}, {name: k}, {name: l}]
