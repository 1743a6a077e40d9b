import pickle
from pathlib import Path
from typing import Literal

import pytest

from aig import AigError
from aig.core.options import Options, parameters, parse_options


class Configurable:
    def __init__(
        self,
        fast: bool = True,
        level: int | None = None,
        top_speed: "float" = 1.0,
        mode: Literal["normal", "epic"] = "normal",
        track: str | Path = "oval",
        lives=3,
        prize=None,
        **ignored,
    ):
        pass


@pytest.mark.parametrize(
    ("setting", "name", "value"),
    [
        ("fast=false", "fast", False),
        ("fast=Yes", "fast", True),
        ("fast=0", "fast", False),
        ("level=3", "level", 3),
        ("level=None", "level", None),
        (" top-speed = 2 ", "top_speed", 2.0),
        ("mode=EPIC", "mode", "epic"),
        ("track=a=b.json", "track", "a=b.json"),
        ("track=7", "track", "7"),
        ("lives=5", "lives", 5),
        ("prize=5", "prize", 5),
        ("prize=cake", "prize", "cake"),
    ],
)
def test_a_setting_is_read_as_its_parameters_type(setting, name, value):
    options = parse_options(Configurable, [setting])
    assert options == {name: value}
    assert type(options[name]) is type(value)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("levle=1", "Unknown option 'levle'. Did you mean 'level'"),
        ("fast", "write fast=VALUE"),
        ("fast=maybe", "fast must be true or false, not 'maybe'"),
        ("level=1.5", "level must be a whole number or none"),
        ("top_speed=0,5", "top_speed must be a number, not '0,5'"),
        ("mode=epik", "Did you mean 'epic'"),
    ],
)
def test_a_bad_setting_names_the_cause(setting, message):
    with pytest.raises(AigError, match=message):
        parse_options(Configurable, [setting])


def test_catch_all_parameters_are_no_options():
    assert "ignored" not in parameters(Configurable)


def test_options_are_read_by_key_or_attribute_and_never_written():
    values = {"fast": True}
    options = Options(values)
    values["fast"] = False
    assert options.fast is options["fast"] is True
    assert pickle.loads(pickle.dumps(options)) == {"fast": True}
    with pytest.raises(TypeError):
        options["fast"] = False
    with pytest.raises(AttributeError):
        options.fast = False
    with pytest.raises(AttributeError, match="no public option 'level'"):
        _ = options.level
