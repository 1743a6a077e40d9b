"""What every kind of network offers: dense layers, and the graphs that NEAT grows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol


class AnyBrain(Protocol):
    """A network with its numbers and its memory."""

    def __call__(self, inputs: Sequence[float]) -> tuple[float, ...]:
        """The outputs for these inputs."""

    def forget(self) -> None:
        """Start a new match."""


class Blueprint(ABC):
    """A kind of network. It says what a genome's row of numbers means.

    Evolution, checkpoints and workers pass such rows around without looking inside them.
    """

    __slots__ = ()

    inputs: int
    outputs: int

    @property
    @abstractmethod
    def size(self) -> int:
        """How many numbers a new genome has."""

    @abstractmethod
    def checked(self, weights: tuple[float, ...]) -> tuple[float, ...]:
        """The numbers without any padding. Raises `AigError` unless they make such a network."""

    @abstractmethod
    def brain(self, weights: Sequence[float]) -> AnyBrain:
        """The network at work, in plain Python."""

    @abstractmethod
    def describe(self, weights: Sequence[float]) -> str:
        """Its shape, in a few characters."""

    @abstractmethod
    def to_json(self, weights: Sequence[float]) -> dict[str, Any]:
        """Its part of a genome file."""
