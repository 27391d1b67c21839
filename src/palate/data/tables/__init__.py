"""From any source to a `Table`: rows of cells whose meaning is not yet known."""
