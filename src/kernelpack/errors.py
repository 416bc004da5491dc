"""The failures that the command line reports without a traceback."""

from insincere.errors import UserError


class KernelpackError(UserError):
    """Something that the user of a home command should read and can act on."""
