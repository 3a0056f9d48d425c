"""Test suites: reading them, running their cases offline or live, and coverage.

Nothing is imported here, because the pytest plugin loads `finding` in runs that may have no suites.
"""
