"""Tests of scripts/judge, and of what it finds in the kernels."""
