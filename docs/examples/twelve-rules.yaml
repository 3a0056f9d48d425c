# Twelve everyday rules, described in ../policy.md. As plain ValidatingAdmissionPolicies they take about 300 lines.
apiVersion: vapc/v1
kind: Policy
metadata: {name: pod-rules}
spec:
  match: {kinds: [AnyPod]}
  rules:
    - name: allowed-registries
      field: container.image
      like: ["registry.example.com/*", "mirror.example.com:5000/*"]
    - {name: no-latest-tag, field: container.image, matches: ".*:[^/]+", notLike: "*:latest"}

    - {name: cpu-limit, field: container.resources.limits.cpu, max: 4}
    - {name: memory-limit, field: container.resources.limits.memory, max: 8Gi}

    # A container inherits the pod's setting, unless it has its own.
    - name: run-as-non-root
      anyOf:
        - {field: container.securityContext.runAsNonRoot, equals: true}
        - {field: pod.spec.securityContext.runAsNonRoot, equals: true}
    - {name: no-root-override, field: container.securityContext.runAsNonRoot, noneOf: [false]}

    - {name: no-privileged, field: container.securityContext.privileged, noneOf: [true]}
    - {name: drop-capabilities, field: container.securityContext.capabilities.drop, contains: ALL}
    - {name: add-capabilities, field: "container.securityContext.capabilities.add[*]", equals: NET_BIND_SERVICE}

    - {name: no-host-path, field: "pod.spec.volumes[*].hostPath", forbidden: true}
    - {name: no-host-network, field: pod.spec.hostNetwork, noneOf: [true]}
    - {name: no-host-pid, field: pod.spec.hostPID, noneOf: [true]}
    - {name: no-host-ipc, field: pod.spec.hostIPC, noneOf: [true]}
---
apiVersion: vapc/v1
kind: Policy
metadata: {name: required-labels}
spec:
  match: {kinds: [Pod, Service, ConfigMap, Deployment, StatefulSet, CronJob]}
  rules:
    - {name: app-name, field: 'metadata.labels["app.kubernetes.io/name"]', required: true}
    - {name: team, field: metadata.labels.team, required: true}
---
apiVersion: vapc/v1
kind: Policy
metadata: {name: serving-rules}
spec:
  match: {kinds: [Deployment, StatefulSet]}
  rules:
    # Not `container.`, which would ask it of init containers too.
    - {name: readiness-probes, field: "pod.spec.containers[*].readinessProbe", required: true}
    - {name: max-replicas, field: spec.replicas, max: 20}
---
apiVersion: vapc/v1
kind: Policy
metadata: {name: service-type}
spec:
  match: {kinds: [Service]}
  rules:
    - {name: service-type, field: spec.type, noneOf: [NodePort, LoadBalancer]}
