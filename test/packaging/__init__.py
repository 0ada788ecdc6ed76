"""Installs each form in an empty folder, and uses it from there."""
