"""The rows of one person's export, and the items that they mean."""
