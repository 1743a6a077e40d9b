"""What one night of a large league costs: its schedule, matches, results, table and report.

The matches last one frame, so nearly all of the cost is the organiser's. Each league has a process
of its own, for its peak memory. Arguments such as `1000:20000` give the entrants and the budget.
"""

import multiprocessing
import resource
import sys
import tempfile
import time

from intervals import Contest, covered, rank_error, rated_field
from timing import show

from aig.tournaments import round_robin

LEAGUES = ("250:20000", "1000:20000", "2000:20000", "1000:40000")
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def measure(entrants: int, budget: int) -> None:
    field, truth = rated_field(entrants, 400, seed=0)
    began = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        table = round_robin(Contest(), field.entrants, budget=budget, in_process=True, out=folder)
    show(f"{entrants:,} entrants, {table.matches:,} matches", time.process_time() - began, "CPU-s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_UNIT
    show("  peak memory", peak / 2**20, "MiB")
    show("  off the true rank by", rank_error(table, truth), "places")
    show("  the intervals cover", 100 * covered(table, truth), "%")


if __name__ == "__main__":
    for league in sys.argv[1:] or LEAGUES:
        sizes = tuple(map(int, league.split(":")))
        process = multiprocessing.get_context("spawn").Process(target=measure, args=sizes)
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(process.exitcode)
