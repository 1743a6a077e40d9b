from typing import Annotated, Any, NotRequired, TypedDict

import pytest

from aig import AigError
from aig.core.schemas import between, conform, positional


class Spot(TypedDict):
    x: Annotated[float, between(0, 9)]
    y: Annotated[float, between(0, 9)]


class Map(TypedDict):
    name: str | None
    spots: list[Annotated[Spot, positional("x", "y"), "spot {number}"]]
    rows: NotRequired[list[list[int]]]
    notes: NotRequired[dict[str, Any]]
    wraps: NotRequired[bool]


MAP = {"name": None, "spots": [[1, 2], {"x": 3, "y": 4}], "extra": 1}


def test_data_that_fits_comes_back_in_one_form():
    assert conform(MAP, Map) == MAP | {"spots": [{"x": 1.0, "y": 2.0}, {"x": 3.0, "y": 4.0}]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "it must be an object, in braces, not []."),
        ({"name": "a"}, "'spots' is missing."),
        (MAP | {"name": 7}, "'name' must be text in quotes, not 7."),
        (MAP | {"spots": "12"}, "'spots' must be a list, not '12'."),
        (MAP | {"spots": [[1, 2], [3]]}, "spot 2 must be [x, y], not [3]."),
        (MAP | {"spots": [{"x": 1}]}, "'y' of spot 1 is missing."),
        (MAP | {"spots": [[True, 1]]}, "'x' of spot 1 must be a number from 0 to 9, not True."),
        (MAP | {"rows": [[1, "2"]]}, "item 2 of item 1 of 'rows' must be a whole number, not '2'."),
        (MAP | {"notes": [["a", 1]]}, "'notes' must be an object, in braces, not [['a', 1]]."),
        (MAP | {"wraps": "false"}, "'wraps' must be true or false, not 'false'."),
    ],
)
def test_a_mismatch_names_its_place_and_cause(data, message):
    with pytest.raises(AigError) as error:
        conform(data, Map)
    assert str(error.value) == message
