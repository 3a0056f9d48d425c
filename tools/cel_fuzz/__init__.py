"""The parts of fuzz_cel.py."""
