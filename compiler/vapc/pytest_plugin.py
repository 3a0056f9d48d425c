"""Collects `*.test.yaml` suites as pytest tests."""
