"""The `palate` command."""
