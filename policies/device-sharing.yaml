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
  maxPodsPerClaim: 1
  # Some would do harm while they wait, and are refused instead: a pod whose priority has others evicted, and a
  # rollout whose new pod would wait for its old one.
  safeWaiting: true

  # Within a pod.
  maxContainersPerRequest: 1

  # This covers a NIC that is allocated through some other class.
  drivers: [nic.example.com]
  # A pod names a claim or template and not a class, so we go by a naming convention.
  claimNames: ["nic-*"]
