# The B200s are for research. Other namespaces cannot get one, whichever way they ask.
apiVersion: vapc/v1
kind: DeviceAccess
metadata:
  name: b200
spec:
  description: Only research namespaces and GPU operations use the B200s.

  # By claim or template, also as an alternative under firstAvailable.
  deviceClasses: [b200.example.com]
  # With no claim: the class's extendedResourceName, under a container's limits.
  extendedResources: [example.com/b200]
  # Through some other class that selects them. That shows only when the scheduler allocates a device.
  drivers: [b200.example.com]

  # A request passes if one entry allows all of it. For a namespace's total, add a ResourceQuota.
  allow:
    - namespaces:
        selector:
          matchLabels: {example.com/gpu-tier: research}
      maxDevices: 4

    # To diagnose a device, its operators must reach one that is tainted.
    - namespaces:
        names: [gpu-ops]
      tolerations: true

  # Whoever can set example.com/gpu-tier decides who gets in. Here that is the platform team, and the cluster's
  # administrators, who could remove this policy anyway.
  labelEditors:
    groups: [platform-admins]
    can: {verb: delete, group: admissionregistration.k8s.io, resource: validatingadmissionpolicies}
