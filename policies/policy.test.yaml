apiVersion: vapc/v1
kind: TestSuite
policies: [policy.yaml]
cluster: [fixtures/policy/namespace.yaml]
cases:
  - name: workloads that keep the rules
    objects: fixtures/policy/workloads.yaml
    expect: {verdict: allow, ran: [baseline]}
  - name: an image from another registry
    object: fixtures/policy/workloads.yaml#Deployment/web
    set: {container.image: "nginx:1.29"}
    expect: {verdict: deny, rules: [baseline/trusted-registry], message: 'container[app].image is "nginx:1.29"'}
  - name: a CronJob on the host network
    object: fixtures/policy/workloads.yaml#CronJob/scan
    set: {pod.spec.hostNetwork: true}
    expect: {verdict: deny, rules: [baseline/no-host-network]}
  - name: a production Deployment without a team
    object: fixtures/policy/workloads.yaml#Deployment/web
    set: {metadata.labels.team: null}
    expect: {verdict: deny, message: Production workloads need a team label.}

  - name: a namespace that has not opted in
    object: fixtures/policy/workloads.yaml#Deployment/web
    set: {metadata.namespace: default, container.image: "nginx:1.29"}
    expect: allow
  - name: whoever is on call is exempt
    user: {username: sam, groups: [break-glass]}
    object: fixtures/policy/workloads.yaml#Deployment/web
    set: {container.image: "nginx:1.29"}
    expect: allow
  - name: a Deployment that is older than the policy can still be scaled down
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: legacy, namespace: shop}
      spec:
        selector: {matchLabels: {app: legacy}}
        template:
          metadata: {labels: {app: legacy}}
          spec: {containers: [{name: app, image: "nginx:1.29"}]}
    set: {spec.replicas: 0}
    expect: {verdict: allow, ran: [baseline]}

  - name: resizing a pod past the limit
    subresource: resize
    oldObject: fixtures/policy/workloads.yaml#Pod/worker
    set: {container.resources.limits.memory: 6Gi}
    expect: {verdict: deny, rules: [baseline/memory-limit]}
  - name: kubectl debug with an image from another registry
    subresource: ephemeralcontainers
    oldObject: fixtures/policy/workloads.yaml#Pod/worker
    set: {spec.ephemeralContainers: [{name: debug, image: busybox}]}
    expect: {verdict: deny, message: 'container[debug].image is "busybox"'}
