"""MutatingAdmissionPolicies: the two kinds of patch, the loop that applies them, and whether its order matters."""
