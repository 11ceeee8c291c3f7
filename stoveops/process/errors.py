"""The one exception that users see."""


class InputError(ValueError):
    """A user's file, request or setting is wrong. The message names the cause, for them."""
