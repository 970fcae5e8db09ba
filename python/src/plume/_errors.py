"""What the package raises and warns with."""


class PlumeError(Exception):
    """A job failed, as when a disk is full or training diverges."""

    __module__ = "plume"


class InputError(PlumeError, ValueError):
    """The data, a keyword or a model file is at fault. The message says where, and how to mend it."""

    __module__ = "plume"


class PlumeWarning(UserWarning):
    """A result lacks a series or a row, or rests on a guess."""

    __module__ = "plume"
