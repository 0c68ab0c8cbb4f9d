"""What every game shares: kernels, random streams, errors, runs and executors."""
