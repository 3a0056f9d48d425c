"""What Policy and FieldMutability share: from kind names and paths, by way of schemas, to policies.

kinds, targets                  which resources a spec is about
paths, shapes                   a path, checked against what the schemas say of each value on it
conditions, operands, pitfalls  a field with operators, checked against its shape
expressions, cel_fields         a user's own CEL, and the fields that it reads
guarding                        the same CEL, made safe to ask of an old object
reading, rules                  a spec's entries as `checks`, each of which becomes one validation
watches                         the comparisons that find a change under a field
views, scopes, places           what a request shows, and how CEL reaches a value in it without failing
emit, layout, terms             the run of templates/fields/, and the form of its output
"""
