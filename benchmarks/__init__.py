"""Benchmarks, each of which compares within one run."""
