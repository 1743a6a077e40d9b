"""A compiler for games as people write them, from Python's syntax tree to machine code.

`game.CompiledGame` is the way in, and `proof.prove` checks its work. Both need llvmlite, which
comes with numba. docs/compiling.md says what compiles, and how the files here fit together.
"""

from aig.compiled.errors import CannotCompile

__all__ = ["CannotCompile"]
