"""neat-python's JSON export of a network as an entrant. This needs no neat-python."""

from pathlib import Path

from aig.agents.neural import NeuralAgent, load_genome
from aig.agents.neural.files import AnyGameOrType, is_marked_as_export
from aig.core.fingerprints import fingerprint


def read_neat_agent(path: Path, game: AnyGameOrType) -> type[NeuralAgent] | None:
    """The registry's reader for neat-python's exports."""
    if not is_marked_as_export(path):
        return None
    agent_type, content = (
        NeuralAgent.class_for(load_genome(path, game), path.stem),
        fingerprint(path),
    )
    # Stored results know an export by its file, rather than by the genome that it becomes.
    agent_type._data_fingerprint = lambda: content  # type: ignore[attr-defined]
    return agent_type
