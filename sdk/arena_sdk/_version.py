"""The release number, shared by the SDK and the arena."""

__version__ = "1.1.0"
