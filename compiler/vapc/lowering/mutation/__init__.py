"""Mutation, from its rules to MutatingAdmissionPolicies.

changes      a rule as data, for one target
resolve      the targets, and each rule read against them
operands     what a rule writes, checked against the schema
repetition   rules that would change more if the spec were applied again
patches      a change as a CEL list of JSON patches
policies     the policies for each target and its /scale
"""
