#!/bin/bash
# Runs one iteration of each of a binary's benchmarks, to show that they work.
exec "$1" --benchmark_min_time=0.000000001
