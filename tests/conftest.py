"""Fixtures for every test."""

from pathlib import Path

import pytest

from aig.core.registry import scratch_registry

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The reference data beside the checkout, which is other people's and not in the project."""
    if not SHARED.is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return SHARED


@pytest.fixture(autouse=True)
def forget_registrations():
    with scratch_registry():
        yield
