"""The kernel generator: load, validate, expand, render."""
