"""The tower."""
