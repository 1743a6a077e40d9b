"""What a driver sees: its own instruments, and nothing of the map or of other cars."""

from typing import Literal, overload

from aig.core.errors import AccessDenied
from aig.core.view import StateView, Token
from aig.games.car.names import Object, Property, Sensors
from aig.games.car.rules import Sight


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
        return Sensors._make(self._sight[: len(Sensors._fields)])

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
