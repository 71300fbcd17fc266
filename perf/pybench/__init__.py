"""What the benchmarks that run from Python share, and their rivals."""
