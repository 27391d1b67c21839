"""The error that bad input raises."""


class InputError(ValueError):
    """Input that Palate cannot use. The message names the cause and the remedy."""
