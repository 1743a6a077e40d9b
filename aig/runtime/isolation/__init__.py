"""Running submissions in processes of their own, so that their mistakes cost only them.

A referee's `Lodge` starts a `host`, from which processes with a `Guest` inside are forked. A
`Warden` holds each to its limits, and a `Proxy` makes it an agent like any other.
"""

from aig.runtime.isolation.lodge import Breakdown, lodge_for, open_isolation
from aig.runtime.isolation.processes import on_one_core
from aig.runtime.isolation.proxy import Proxy

__all__ = ["Breakdown", "Proxy", "lodge_for", "on_one_core", "open_isolation"]
