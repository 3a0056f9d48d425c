# One definition of "an H100", which pods ask for with `resourceClaimTemplateName: cluster-h100`.
apiVersion: vapc/v1
kind: ClusterTemplate
metadata:
  name: h100
spec:
  description: One H100 GPU, for service accounts that have been given the right to it.

  # Each of these gets a copy, and must exist before out/ is applied. List your teams' namespaces here.
  namespaces:
    names: [default]

  # Whoever applies out/ must be a publisher: Argo CD, or anyone who may install admission policies.
  publishers:
    serviceAccounts: [argocd/argocd-application-controller]
    can: {verb: create, group: admissionregistration.k8s.io, resource: validatingadmissionpolicies}

  # RBAC decides who gets the expensive GPUs: see fixtures/cluster-template/rbac.yaml.
  # `true` asks for `get`, which the stock `view` role gives too. {verb: use} asks for a right of its own.
  requireUse: true

  # A template cannot be edited, so after a change Argo CD and Flux are to delete each copy and create it again.
  onChange: replace

  template:
    spec:
      devices:
        requests:
          - name: gpu
            exactly:
              deviceClassName: gpu.example.com
              # The defaults, spelled out so that the stored copy is what was applied.
              allocationMode: ExactCount
              count: 1
              selectors:
                - cel:
                    expression: device.attributes["gpu.example.com"].model == "H100"
