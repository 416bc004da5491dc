"""The one kind of failure that a user can fix."""


class UserError(Exception):
    """Bad input or settings: the message says it all, and trying again will not help."""
