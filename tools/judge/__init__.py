"""The commands of scripts/judge."""
