# yaml-language-server: $schema=../vapc.schema.json
apiVersion: vapc/v1
kind: Policy
metadata: {name: baseline}
spec:
  description: Pods run without privileges, from images with a fixed tag.
  # Start with `warn` on a cluster that is in use, and see first what `vapc check` says of its objects.
  enforcement: deny
  namespaces: {exclude: [kube-system]}
  match: {kinds: [AnyPod]} # Pod, Deployment, CronJob and every other kind with a pod template
  rules:
    - name: no-privilege
      field: container.securityContext.privileged # in each container, init container and ephemeral container
      noneOf: [true]
    - name: fixed-tag
      field: container.image
      matches: ".+:[^/]+"
      notLike: ["*:latest"]
