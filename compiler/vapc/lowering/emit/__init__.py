"""From trees to manifests: `builder` collects a policy's expressions, `passes` improve them, and `finishing` prints
and type-checks them. `templating` makes trees of templates/."""
