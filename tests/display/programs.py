"""The outside programs that window and browser tests need."""

import os
import shutil

import pytest


def require(*names):
    """The path of the first of these that is installed. Without one, skip, or in CI fail."""
    for name in names:
        if path := shutil.which(name):
            return path
    reason = f"{names[0]} is not installed"
    if os.environ.get("AIG_REQUIRE_DISPLAY_TESTS") == "1":
        pytest.fail(reason)
    pytest.skip(reason)
