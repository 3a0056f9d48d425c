# Admin access lets a pod reach a GPU that other pods are using. Only the monitoring team needs that.
apiVersion: vapc/v1
kind: AdminAccess
metadata:
  name: gpu-admin
spec:
  description: Only GPU monitoring may ask for admin access, and only in namespaces set aside for it.

  # Whoever can label a namespace decides where admin access is possible. Here that is the platform team, and
  # the cluster's administrators, who could remove this policy anyway.
  labelEditors:
    groups: [platform-admins]
    can: {verb: delete, group: admissionregistration.k8s.io, resource: validatingadmissionpolicies}

  # A label of our own stays the same across upgrades. From 1.33 the API server also demands the release's label.
  namespaceLabel: example.com/device-admin

  deviceClasses: [gpu.example.com]
  requesters:
    groups: [gpu-monitoring]
    serviceAccounts: [gpu-ops/health-checker]

  # On-call engineers are never stopped, but their use is still written to the audit log.
  exempt:
    groups: [break-glass]
