apiVersion: vapc/v1
kind: TestSuite
policies: [policy.yaml]
cluster: [fixtures/policy/namespace.yaml]
cases:
  - name: a Deployment that keeps the rules
    object: fixtures/policy/deployment.yaml
    expect: allow
  - name: an image from another registry
    object: fixtures/policy/foreign-deployment.yaml
    expect: {verdict: deny, policy: baseline, message: 'container[app].image is "nginx:1.29"'}
  - name: a CronJob on the host network
    object: fixtures/policy/host-cronjob.yaml
    expect: {verdict: deny, message: pod.spec.hostNetwork is true}
  - name: a production Deployment without a team
    object: fixtures/policy/deployment-without-team.yaml
    expect: {verdict: deny, message: Production workloads need a team label.}

  - name: a namespace that has not opted in
    object: fixtures/policy/foreign-deployment-elsewhere.yaml
    expect: allow
  - name: whoever is on call is exempt
    user: {username: sam, groups: [break-glass]}
    object: fixtures/policy/foreign-deployment.yaml
    expect: allow
  - name: a Deployment that is older than the policy can still be scaled down
    oldObject: fixtures/policy/foreign-deployment.yaml
    object: fixtures/policy/foreign-deployment-stopped.yaml
    expect: allow

  - name: a pod that keeps the rules
    object: fixtures/policy/pod.yaml
    expect: allow
  - name: resizing it past the limit
    subresource: resize
    oldObject: fixtures/policy/pod.yaml
    object: fixtures/policy/pod-resized.yaml
    expect: {verdict: deny, message: resources.limits.memory is 6Gi}
  - name: kubectl debug with an image from another registry
    subresource: ephemeralcontainers
    oldObject: fixtures/policy/pod.yaml
    object: fixtures/policy/pod-debugged.yaml
    expect: {verdict: deny, message: 'container[debug].image is "busybox"'}
