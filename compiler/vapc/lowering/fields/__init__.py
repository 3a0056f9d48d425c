"""What Policy and FieldMutability share: from kind names and paths, by way of schemas, to policies.

kinds, targets       which resources a spec is about, and the policies that they need
paths, shapes        a path, checked against what the schema says of each value on it
conditions, operands a field with operators, checked against its shape
checks, watches      what becomes one validation: a requirement, a guard against change, or `expressions`
places, scopes       how CEL reaches a field without failing
emit, layout         the run of templates/fields/, and the form of its output
"""
