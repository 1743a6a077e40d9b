"""A class's work as a course system hands it over, turned into one folder for each student."""

from aig.downloads.archives import is_archive, names_an_archive
from aig.downloads.space import unpacking_space, without_unpacking_paths

__all__ = ["is_archive", "names_an_archive", "unpacking_space", "without_unpacking_paths"]
