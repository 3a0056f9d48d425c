# yaml-language-server: $schema=../vapc.schema.json
apiVersion: vapc/v1
kind: TestSuite
policies: [baseline.yaml]
cases:
  - name: an ordinary Deployment is admitted
    object: fixtures/deployment.yaml
    expect: allow

  - name: a privileged container is refused
    object: &privileged
      apiVersion: v1
      kind: Pod
      metadata: {name: debug}
      spec:
        containers: [{name: shell, image: "busybox:1.37", securityContext: {privileged: true}}]
    expect: {verdict: deny, message: privileged}

  - name: except in kube-system
    namespace: kube-system
    object: *privileged
    expect: allow

  - name: the latest tag is refused
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: web, image: "nginx:latest"}]
    expect: {verdict: deny, message: "nginx:latest"}
