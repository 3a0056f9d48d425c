"""The checks. Each takes the analysis of a policy and yields findings."""
