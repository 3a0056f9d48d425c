# The NIC driver moves a device into one network namespace, and cannot share it in any way.
apiVersion: vapc/v1
kind: DeviceSharing
metadata:
  name: exclusive-nic
spec:
  description: A NIC belongs to one container of one pod.
  deviceClasses: [nic.example.com]

  # Across namespaces: no admin access.
  adminAccess: false

  # Within a namespace: a second pod stays Pending until the first has gone.
  # `drivers` covers a NIC that is allocated through some other class.
  maxPodsPerClaim: 1
  drivers: [nic.example.com]

  # Within a pod. A pod names a claim or template and not a class, so we go by a naming convention.
  maxContainersPerRequest: 1
  claimNames: ["nic-*"]
