"""Pong: two paddles, one ball, one point."""

from aig.games.pong.game import Pong
from aig.games.pong.names import Command, Hit, Object, Property
from aig.games.pong.view import PongView

__all__ = ["Command", "Hit", "Object", "Pong", "PongView", "Property"]
