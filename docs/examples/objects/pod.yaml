apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  hostNetwork: false
  containers:
    - name: app
      image: nginx
      resources:
        limits: {cpu: 0.5}
