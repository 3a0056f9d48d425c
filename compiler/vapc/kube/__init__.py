"""What is true of Kubernetes: schemas, resources, defaults, conversion, selectors and RBAC."""
