"""What a Pong agent sees: everything."""

from aig.core.errors import AccessDenied
from aig.core.learning import named
from aig.core.vector import Vector2
from aig.core.view import StateView, Token
from aig.games.pong.names import Object, Property
from aig.games.pong.sight import Sight

PADDLE_X = 600.0
BALL_SIZE = Vector2(20.0, 20.0)
PADDLE_SIZE = Vector2(20.0, 200.0)
WALLS = {
    Object.TOP_WALL: (Vector2(0.0, 800.0), Vector2(1600.0, 20.0)),
    Object.BOTTOM_WALL: (Vector2(0.0, -800.0), Vector2(1600.0, 20.0)),
    Object.LEFT_WALL: (Vector2(-800.0, 0.0), Vector2(20.0, 1600.0)),
    Object.RIGHT_WALL: (Vector2(800.0, 0.0), Vector2(20.0, 1600.0)),
}
"""Each wall's position and size."""

# Enum members are slow to reach through their class, and agents ask several times a frame.
_BALL, _LEFT, _RIGHT, _MINE, _THEIRS, *_ = Object
_POSITION, _VELOCITY, _SIZE = Property


class PongView(StateView[Sight]):
    """Every `Object` has every `Property`, each a `Vector2`."""

    __slots__ = ()

    def get_property(self, object: Object, property: Property, token: Token) -> Vector2:
        # Agents ask these two questions in every frame, so they are answered without a call.
        if property is _POSITION and token is self._seat.token:
            sight = self._sight
            if object is _BALL:
                return named(Vector2, (sight.ball_x, sight.ball_y))
            if object is _MINE:
                return named(Vector2, (sight.side * PADDLE_X, sight.my_y))
        self._check(token)
        return self._lookup(object, property)

    def position(self, object: Object) -> Vector2:
        """The centre of an object."""
        return self._lookup(object, _POSITION)

    def velocity(self, object: Object) -> Vector2:
        """In units a second."""
        return self._lookup(object, _VELOCITY)

    def size(self, object: Object) -> Vector2:
        return self._lookup(object, _SIZE)

    @property
    def points(self) -> tuple[int, int]:
        """Mine and the opponent's."""
        return self._sight.my_points, self._sight.their_points

    def _lookup(self, object: Object, property: Property) -> Vector2:
        sight = self._sight
        if object is _BALL:
            x, y, vx, vy, size = sight.ball_x, sight.ball_y, sight.ball_vx, sight.ball_vy, BALL_SIZE
        elif object is _MINE or object is (_RIGHT if sight.side > 0 else _LEFT):
            x, y, vx, vy, size = sight.side * PADDLE_X, sight.my_y, 0.0, sight.my_v, PADDLE_SIZE
        elif object is _THEIRS or object is _LEFT or object is _RIGHT:
            x, y, vx, vy = -sight.side * PADDLE_X, sight.their_y, 0.0, sight.their_v
            size = PADDLE_SIZE
        elif object in WALLS:
            ((x, y), size), vx, vy = WALLS[object], 0.0, 0.0
        else:
            raise AccessDenied(f"Pong has no object {object!r}: use Object.BALL and the like.")
        if property is _POSITION:
            return named(Vector2, (x, y))
        if property is _VELOCITY:
            return named(Vector2, (vx, vy))
        if property is _SIZE:
            return size
        raise AccessDenied(
            f"Pong has no property {property!r}: use Property.POSITION and the like."
        )
