import pytest


@pytest.fixture(autouse=True, scope="module")
def games_without_files():
    """The fingerprint of a game in this package covers all the tests, and takes seconds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("aig.usercode.games.game_file", lambda game: None)
        yield
