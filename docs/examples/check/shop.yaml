apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 12
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: web, image: "registry.example.com/web:1.4"}
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {env: test}
