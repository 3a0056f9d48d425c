# A waiver for one rule of twelve-rules.yaml.
apiVersion: vapc/v1
kind: Exception
metadata: {name: node-exporter}
spec:
  reason: Reads the host's network statistics.
  owner: team-observability
  rules: [pod-rules/no-host-network, pod-rules/no-host-path]
  namespaces: [monitoring]
  serviceAccountNames: [node-exporter]
