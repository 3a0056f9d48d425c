apiVersion: vapc/v1
kind: TestSuite
policies: [cluster-template.yaml]
cluster: [fixtures/cluster-template/rbac.yaml]
cases:
  - name: Argo CD publishes a copy
    user: {username: "system:serviceaccount:argocd:argocd-application-controller"}
    object: fixtures/cluster-template/template.yaml
    expect: allow
  - name: so may a cluster administrator
    user: {username: root, groups: ["system:masters"]}
    object: fixtures/cluster-template/template.yaml
    expect: allow
  - name: a tenant may not take the name, even where there is no copy
    user: &tenant {username: alice, groups: [tenants]}
    object: fixtures/cluster-template/template.yaml
    expect: {verdict: deny, rules: [h100/publisher], message: alice may not create the cluster-wide template cluster-h100}
  - name: a tenant may not delete a copy
    user: *tenant
    oldObject: fixtures/cluster-template/template.yaml
    expect: deny
  - name: a copy goes when its namespace is deleted
    user: {username: "system:serviceaccount:kube-system:namespace-controller"}
    oldObject: fixtures/cluster-template/template.yaml
    expect: allow

  - name: a Job whose service account may use the template
    object: &job fixtures/cluster-template/job.yaml
    expect: allow
  - name: a Job whose service account may not
    object: *job
    set: {pod.spec.serviceAccountName: web}
    expect: {verdict: deny, message: Service account default/web may not use}
  - name: a Job in a namespace without a copy
    object: *job
    set: {metadata.namespace: team-b}
    expect: {verdict: deny, message: is not published in namespace team-b}
