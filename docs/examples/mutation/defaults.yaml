apiVersion: vapc/v1
kind: Mutation
metadata: {name: defaults}
spec:
  match: {kinds: [AnyPod]}
  rules:
    - {name: no-escalation, field: container.securityContext.allowPrivilegeEscalation, default: false}
    - {name: team, field: metadata.labels.team, set: {$field: namespaceObject.metadata.labels.team}}
    - {name: mirror, field: container.image, replacePrefix: {docker.io/: mirror.example.com/}}
