"""What the sandbox costs, and how fast programs in other languages play."""

import os
import re
import statistics
import tempfile
from importlib import resources
from pathlib import Path

from isolation import submissions

from aig.entrants.finding import find_entrants
from aig.entrants.match import play_match
from aig.games.pong import Pong
from aig.isolation.launcher import open_isolation
from aig.isolation.limits import Limits

TRACKER = """\
std::string decide(const Json& turn) {
    double gap = turn["sight"]["ball_y"].number() - turn["sight"]["my_y"].number();
    return gap > 0 ? R"("GO_UP")" : gap < 0 ? R"("GO_DOWN")" : R"("STOP")";
}
"""


def frames_per_cpu_second(files: list[Path], limits: Limits, matches: int) -> float:
    """With every process counted from its start to its end."""
    game, before = Pong(), sum(os.times()[:4])
    with open_isolation():
        entrants = find_entrants(game, files, limits=limits)
        results = [play_match(game, entrants, it, limits=limits).result for it in range(matches)]
    assert not any(player.fault for result in results for player in result.players)
    return sum(result.frames for result in results) / (sum(os.times()[:4]) - before)


def compare(title: str, files: list[Path], matches: int, runs: int = 7) -> None:
    """Play without and with the sandbox in turns, after a first match that does any building."""
    both = Limits(), Limits(sandbox=True)
    for limits in both:
        frames_per_cpu_second(files, limits, 1)
    pairs = [[frames_per_cpu_second(files, it, matches) for it in both] for _ in range(runs)]
    without, within = map(statistics.median, zip(*pairs, strict=True))
    costs = sorted(outside / inside - 1 for outside, inside in pairs)
    print(
        f"{title}: {without:,.0f} frames per CPU-second, and {within:,.0f} in the sandbox, which"
        f" adds {statistics.median(costs):.0%} ({costs[0]:.0%} to {costs[-1]:.0%} in {runs} runs)"
    )


def main() -> None:
    with submissions(2, "track") as files:
        compare("two Python trackers", files, matches=200)
    starter = resources.files("aig.programs").joinpath("starters/bot.cpp").read_text()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "tracker.cpp")
        file.write_text(re.sub(r"(?ms)^std::string decide.*?^}\n", TRACKER, starter))
        compare("two C++ trackers", [file, file], matches=100)


if __name__ == "__main__":
    main()
