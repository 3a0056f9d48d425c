# A CSINode says how many volumes each driver can attach to a node. Since KEP-4876 the count can change after
# creation, and the scheduler believes whatever it reads there.
apiVersion: vapc/v1
kind: FieldMutability
metadata:
  name: attach-limits
spec:
  description: Only a node's own kubelet reports its attach limits.
  kind: CSINode

  # This needs each kubelet to be `system:node:<its node>`, as under the Node authorizer. Do not apply this spec where
  # kubelets share one identity: a kubelet that cannot create its CSINode never becomes Ready.
  creators: {node: self}

  # The kubelet registers a driver when its plugin starts, and removes it when the plugin goes.
  # The API server itself freezes the rest of a driver.
  items:
    - {field: spec.drivers, by: {node: self}}

  mutable:
    - field: spec.drivers[*].allocatable.count
      by: {node: self}
      # No `max`: some drivers report 1,000, and one that reported more than a cap could not register.
---
# In a namespace that opts in, a Deployment's containers stay as they were reviewed, but for releases.
apiVersion: vapc/v1
kind: FieldMutability
metadata:
  name: release-images
spec:
  description: The deployer changes images, and nothing else about a container changes.
  namespaces:
    selector:
      matchLabels: {example.com/change-freeze: "true"}
  kind: apps/Deployment

  # With no entry under `items`, nobody adds or removes a container.
  frozen: [spec.template.spec.containers, spec.template.spec.initContainers]
  mutable:
    - field: spec.template.spec.containers[*].image
      by: {serviceAccounts: [ci/deployer]}
