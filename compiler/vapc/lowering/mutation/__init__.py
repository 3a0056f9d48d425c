"""Mutation, from its rules to MutatingAdmissionPolicies.

changes      a rule as data, for one target
resolve      the targets, and each rule read against them
operands     what a rule writes, checked against the schema
traps        changes that do less, or more, than they read
absence      the fields that may be absent before validation
repetition   rules that would change more if the spec were applied again
patches      a change as a CEL list of JSON patches
policies     the policies for each target and its /scale
"""
