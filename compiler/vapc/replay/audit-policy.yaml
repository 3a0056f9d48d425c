# What `vapc replay` needs in an audit log. Give this file to kube-apiserver with --audit-policy-file.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
# They are half of a typical object. Remove this line if a policy reads metadata.managedFields.
omitManagedFields: true
rules:
  # Reviews reach no policy, and may hold a token. Leases and events are most of a cluster's writes.
  - level: None
    resources:
      - group: authentication.k8s.io
      - group: authorization.k8s.io
      - {group: coordination.k8s.io, resources: [leases]}
      - {group: events.k8s.io, resources: [events]}
      - {group: "", resources: [events]}

  # Never the body of a Secret or a token. Add any other kind in which your cluster keeps credentials.
  - level: Metadata
    verbs: [create, update, patch, delete, deletecollection]
    resources:
      - {group: "", resources: [secrets, serviceaccounts/token]}

  # All that a policy sees of these is in the URL.
  - level: Metadata
    resources:
      - {group: "", resources: [pods/exec, pods/attach, pods/portforward, pods/proxy, services/proxy, nodes/proxy]}

  # The response holds the object as it was stored, which for a patch is nowhere else.
  - level: RequestResponse
    verbs: [create, update, patch, delete, deletecollection]
