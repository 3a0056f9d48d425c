"""From `rules` to CEL trees, and from those to policies.

views, scopes   what a request shows, and which variable stands for which part of it
conditions      whether a condition holds, and whether its faults were there before
findings        what a denial says was found
user_cel        a user's own CEL, said of either object
faults          a Requirement: the faults that a request brings in
changes         a Guard: what a request changes
policies        the policies for each target, its subresources and its deletions
"""
