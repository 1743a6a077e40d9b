"""What a driver sees: its own instruments, and nothing of the map or of other cars."""

from typing import Literal, cast, overload

from aig.core.errors import AccessDenied
from aig.core.view import StateView, Token
from aig.games.car.names import Distances, Object, Property, Sensors
from aig.games.car.rules import FullSight, Sight


class CarView(StateView[Sight]):
    """`Object.MY_CAR` has every `Property`."""

    __slots__ = ()

    @overload
    def get_property(
        self, object: Object, property: Literal[Property.SENSORS], token: Token
    ) -> Sensors: ...
    @overload
    def get_property(
        self, object: Object, property: Literal[Property.SPEED, Property.COMPLETION], token: Token
    ) -> float: ...
    def get_property(self, object: Object, property: Property, token: Token) -> Sensors | float:
        self._check(token)
        return self._lookup(object, property)

    @property
    def sensors(self) -> Sensors:
        """With the option `sensors`, these are `Distances`, which have the same five names."""
        sight: Sight | FullSight = self._sight
        if not isinstance(sight, FullSight):
            return Sensors._make(sight[: len(Sensors._fields)])
        distances = Distances(sight.distances)
        vars(distances).update(zip(Sensors._fields, sight, strict=False))
        return cast(Sensors, distances)

    @property
    def speed(self) -> float:
        """In units a second: at most 20, and negative in reverse."""
        return self._sight.speed

    @property
    def completion(self) -> float:
        """From 0 at the start to 1 at the finish."""
        return self._sight.completion

    def _lookup(self, object: Object, property: Property) -> Sensors | float:
        if object is not Object.MY_CAR:
            raise AccessDenied(f"A driver sees only Object.MY_CAR, not {object!r}.")
        if property is Property.SENSORS:
            return self.sensors
        if property is Property.SPEED:
            return self.speed
        if property is Property.COMPLETION:
            return self.completion
        raise AccessDenied(f"A car has no property {property!r}: use Property.SPEED and the like.")
