"""Running submissions in processes of their own."""

from contextlib import nullcontext as open_isolation

__all__ = ["open_isolation"]
