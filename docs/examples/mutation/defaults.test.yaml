apiVersion: vapc/v1
kind: TestSuite
kubernetes: "1.34"
featureGates: {MutatingAdmissionPolicy: true}
policies: [defaults.yaml]
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: shop}}}
anchors:
  - &web
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: app, image: "docker.io/nginx:1.29"}]}
cases:
  - name: a new Deployment gets every change
    object: *web
    expect:
      object:
        metadata: {labels: {team: shop}}
        spec:
          template:
            spec:
              containers:
                - {image: "mirror.example.com/nginx:1.29", securityContext: {allowPrivilegeEscalation: false}}
  - name: scaling an older one does not restart it
    oldObject: *web
    set: {spec.replicas: 3}
    expect:
      object: {spec: {template: {spec: {containers: [{image: "docker.io/nginx:1.29", securityContext: null}]}}}}
