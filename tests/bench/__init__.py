"""Benchmarks of kernelfarm beside its peers. Run them with run.sh."""
