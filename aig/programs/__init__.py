"""Entrants in other languages, which speak JSON on stdin and stdout. See docs/programs.md.

A `Program` is a submission's files. Its `Recipe` says how to build and run them, a `Build` is the
result, and a `JsonChannel` carries the protocol to the running process.
"""
