# What a policy sees in request.options. tests/live/test_options.py puts these cases to a server.
apiVersion: vapc/v1
kind: TestSuite
policies:
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: shows}
    spec:
      matchConstraints:
        resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [pods, namespaces]}]
      validations:
        - expression: "false"
          messageExpression: >-
            'grace ' + string(request.options.?gracePeriodSeconds.orValue('unset')) + ', ' +
            ['preconditions', 'propagationPolicy', 'fieldManager'].filter(key, key in request.options).join(' ') + '.'
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: shows}
    spec: {policyName: shows, validationActions: [Deny]}
anchors:
  - &pod {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {nodeName: a, containers: [{name: c, image: i}]}}
  - &namespace {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - &deletion {operation: DELETE, oldObject: *pod}
  - &ending {metadata.deletionTimestamp: "2100-01-01T00:00:00Z", metadata.deletionGracePeriodSeconds: 20}
cases:
  - {<<: *deletion, name: a pod gets its own period, expect: {verdict: deny, message: "grace 30, ."}}
  - name: or the client's
    <<: *deletion
    options: {gracePeriodSeconds: 5, propagationPolicy: Foreground}
    expect: {verdict: deny, message: "grace 5, propagationPolicy."}
  - name: a negative period is one second
    <<: *deletion
    options: {gracePeriodSeconds: -3}
    expect: {verdict: deny, message: "grace 1,"}
  - name: a pod on no node gets none
    <<: *deletion
    set: {spec.nodeName: null}
    options: {gracePeriodSeconds: 5}
    expect: {verdict: deny, message: "grace 0,"}
  - name: nor does one that has ended
    <<: *deletion
    set: {status.phase: Failed}
    expect: {verdict: deny, message: "grace 0,"}
  - {<<: *deletion, name: a second deletion meets no policy, set: *ending, expect: allow}
  - name: unless it cuts the wait
    <<: *deletion
    set: *ending
    options: {gracePeriodSeconds: 0}
    expect: {verdict: deny, message: "grace 0,"}
  - name: a namespace is deleted by its uid
    oldObject: *namespace
    expect: {verdict: deny, message: "grace unset, preconditions."}
  - name: and only once
    operation: DELETE
    oldObject: *namespace
    set: {metadata.deletionTimestamp: "2100-01-01T00:00:00Z", status.phase: Terminating}
    expect: allow
  - name: a creation has other options
    object: *pod
    options: {fieldManager: helm}
    expect: {verdict: deny, message: "grace unset, fieldManager."}
