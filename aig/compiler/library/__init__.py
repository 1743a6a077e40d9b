"""Python's built-in functions and classes, written in the Python that compiles.

To add a function, write it with what compiles already, and say what it stands for:

    @stands_for(math.degrees)
    def degrees(x: float) -> float:
        return x * (180.0 / math.pi)

It must give just what the original does, to the last bit. Where it cannot, it calls `refuse` if the
classes of its arguments show that, or else raises `GaveUp`. Then add a use of it to the table in
`tests/compiler/grammar.txt`, from which programs are generated and compared with Python.
"""

from aig.compiler.library import (  # noqa: F401
    arrays,
    averages,
    basics,
    caches,
    combinatorics,
    complexes,
    copies,
    counters,
    deques,
    dicts,
    enums,
    formats,
    iterator_tools,
    iterators,
    lists,
    maths,
    memoryviews,
    namespaces,
    numbers,
    operator_functions,
    ordered_lists,
    randoms,
    ranges,
    reductions,
    reflection,
    sets,
    strings,
    tools,
    tuples,
)
