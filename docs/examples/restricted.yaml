# The restricted Pod Security Standard, with a waiver for one workload.
apiVersion: vapc/v1
kind: PodSecurity
metadata: {name: restricted}
spec: {level: restricted}
---
apiVersion: vapc/v1
kind: Exception
metadata: {name: node-exporter}
spec:
  reason: Reads the host's network statistics.
  rules: [restricted/host-namespaces, restricted/volumes]
  namespaces: [monitoring]
  serviceAccountNames: [node-exporter]
  owner: team-observability
