"""From a Policy or FieldMutability to `rules`, by way of the schemas. Each mistake is reported where it stands.

kinds, targets       which resources a spec is about, and what a path means for them
reading, user_cel    conditions, with their operands or the user's own CEL
false_comparisons    what is well typed, and yet could never hold or does not decide as it reads
traps                what means something else than its author is likely to expect
watches              the comparisons that find a change under a field
waivers              what the project's Exceptions take out of a rule
"""
