"""What each code of the linter's own checks stands for. A code never changes its meaning."""

DESCRIPTIONS = {
    "unknown-field": "A field that the matched kinds, or some of them, do not have",
    "unguarded-field": "A field that can be absent is read with no guard",
    "null-object": "`object`, `oldObject`, `namespaceObject` or `params` is read where it is null",
    "null-list": "A list that arrives as null when empty is used with no guard",
    "namespace-in-condition": "`namespaceObject` in a match condition, where it is always null",
    "unserved-resource": "A group, resource, subresource or parameter kind that the release does not serve",
    "unserved-version": "A version that the release does not serve",
    "never-matched": "A resource is listed with operations or a scope that it never has",
    "missing-policy": "A binding names a policy that is not there",
    "unbound-policy": "A policy has no binding",
    "unmatched-subresource": "Replicas, a namespace's labels or a pod's resources can be changed through a subresource",
    "unchecked-containers": "Containers are checked, but not init or ephemeral containers",
    "wildcard-version": '`apiVersions: ["*"]` on a kind whose versions differ in shape',
    "exact-version": "`matchPolicy: Exact` leaves other versions of the kind unchecked",
    "named-deletion": "`resourceNames` with DELETE misses the deletion of a whole collection",
    "blocks-finalizers": "An object that fails the policy cannot have a finalizer removed",
    "blocks-namespace-deletion": "The namespace controller can be refused a DELETE",
}
