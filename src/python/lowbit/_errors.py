class ArgumentError(ValueError, TypeError):
    """An argument of the wrong kind: a ValueError like every refusal, and Python's TypeError."""
