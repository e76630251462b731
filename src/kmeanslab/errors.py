"""The one error that users are meant to read."""


class InputError(ValueError):
    """Bad data or settings. The message names the cause, and commands show it with no traceback."""
