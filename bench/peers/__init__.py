"""Comparisons with other libraries. A module that defines `compare` is one of them."""
