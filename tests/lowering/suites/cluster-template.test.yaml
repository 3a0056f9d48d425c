apiVersion: vapc/v1
kind: TestSuite
policies:
  - apiVersion: vapc/v1
    kind: ClusterTemplate
    metadata: {name: gpu}
    spec:
      namespaces: {selector: {matchLabels: {gpus: "yes"}}, exclude: [frozen]}
      publishers: {users: [pat]}
      exempt: {users: [oncall]}
      requireUse: true
      template: &template {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}
  - apiVersion: vapc/v1
    kind: ClusterTemplate
    metadata: {name: nic}
    spec: {namespaces: {names: [ml]}, publishers: {users: [pat]}, requireUse: {verb: use}, template: *template}
cluster:
  - &namespace {apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {gpus: "yes"}}}
  - {<<: *namespace, metadata: {name: open, labels: {gpus: "yes"}}}
  - {<<: *namespace, metadata: {name: frozen, labels: {gpus: "yes"}}}
  - {<<: *namespace, metadata: {name: web}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: use}
    rules: [{apiGroups: [resource.k8s.io], resources: [resourceclaimtemplates], resourceNames: [cluster-gpu], verbs: [get]}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: use-nic}
    rules: [{apiGroups: [resource.k8s.io], resources: [resourceclaimtemplates], resourceNames: [cluster-nic], verbs: [use]}]
  - &binding
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: use, namespace: ml}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: use}
    subjects: [{kind: ServiceAccount, name: trainer, namespace: ml}, {kind: Group, name: "system:authenticated"}]
  - {<<: *binding, metadata: {name: use, namespace: open}, subjects: [{kind: Group, name: "system:serviceaccounts:open"}]}
  - {<<: *binding, metadata: {name: use-nic, namespace: ml}, roleRef: &role {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: use-nic}}
  - {<<: *binding, metadata: {name: view, namespace: ml}, roleRef: {<<: *role, name: view}, subjects: [{kind: ServiceAccount, name: viewer, namespace: ml}]}
cases:
  - name: a tenant may not take the name in an excluded namespace
    object: &copy {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: cluster-gpu, namespace: frozen}, spec: *template}
    expect: deny
  - {name: an exempt user may, user: {username: oncall}, object: *copy, expect: allow}
  - {name: a generated name that only starts alike, object: {<<: *copy, metadata: {generateName: cluster-gpu, namespace: web}}, expect: allow}
  - name: a tenant may not label a copy
    oldObject: *copy
    object: &labelled {<<: *copy, metadata: {name: cluster-gpu, namespace: frozen, labels: {a: b}}}
    expect: {verdict: deny, message: user may not update}
  - {name: an update that changes nothing passes, oldObject: *copy, object: *copy, expect: allow}
  - {name: the controller manager updates a copy, user: &manager {username: "system:kube-controller-manager"}, oldObject: *copy, object: *labelled, expect: allow}
  - {name: the controller manager never creates one, user: *manager, object: *copy, expect: deny}
  - name: nor does the namespace controller
    user: {username: "system:serviceaccount:kube-system:namespace-controller"}
    object: *copy
    expect: deny
  - {name: a tenant deletes another template, oldObject: {<<: *copy, metadata: {name: mine}}, expect: allow}

  - name: a selected namespace has a copy
    object: &pod
      apiVersion: v1
      kind: Pod
      metadata: {name: w, namespace: ml}
      spec: &trainer
        serviceAccountName: trainer
        automountServiceAccountToken: false
        resourceClaims: &claims [{name: other, resourceClaimName: mine}, {name: gpu, resourceClaimTemplateName: cluster-gpu}]
        containers: &containers [{name: c, image: i}]
    expect: allow
  - {name: an unselected one has none, object: &stray {<<: *pod, metadata: {name: w, namespace: web}}, expect: {verdict: deny, message: not published}}
  - {name: nor has an excluded one, object: {<<: *pod, metadata: {name: w, namespace: frozen}}, expect: {verdict: deny, message: not published}}
  - {name: a right given to the namespace's service accounts, object: {<<: *pod, metadata: {name: w, namespace: open}}, expect: allow}
  - name: a right given to system:authenticated does not reach a service account
    object: {<<: *pod, spec: &default {resourceClaims: *claims, containers: *containers}}
    expect: {verdict: deny, message: ml/default may not use}
  - {name: a verb of its own, object: *pod, set: &nic {spec.resourceClaims: [{name: nic, resourceClaimTemplateName: cluster-nic}]}, expect: allow}
  - name: the view role does not give that verb
    object: *pod
    set: {<<: *nic, spec.serviceAccountName: viewer}
    expect: {verdict: deny, message: a role that allows use on resourceclaimtemplates}
  - name: a claim with the template's name is no reference to it
    object: {<<: *stray, spec: {resourceClaims: [{name: gpu, resourceClaimName: cluster-gpu}], containers: *containers}}
    expect: allow
  - name: a finalizer comes off a pod in a namespace that has lost its copy
    oldObject: {<<: *pod, metadata: {name: w, namespace: web, finalizers: [example.com/hold]}}
    object: *stray
    expect: allow
  - name: the deprecated field names the service account too
    object: &workload {apiVersion: v1, kind: PodTemplate, metadata: {name: w, namespace: ml}, template: {spec: {<<: *default, serviceAccount: trainer}}}
    expect: allow
  - name: a workload is checked when it gains the reference
    oldObject: &plain {<<: *workload, template: {spec: {containers: *containers}}}
    object: &referring {<<: *workload, template: {spec: *default}}
    expect: deny
  - {name: it may drop the reference, oldObject: *referring, object: *plain, expect: allow}
  - name: spelling out `default` is no change of service account
    oldObject: *referring
    object: {<<: *workload, template: {spec: {<<: *default, serviceAccountName: default}}}
    expect: allow
  - {name: it may change to an account that has the right, oldObject: *referring, object: *workload, expect: allow}
  - {name: it may not change back, oldObject: *workload, object: *referring, expect: deny}
