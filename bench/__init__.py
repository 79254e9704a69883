"""Measures libtrack against its targets. Each module of bench.benchmarks is one benchmark."""
