"""scripts/test."""
