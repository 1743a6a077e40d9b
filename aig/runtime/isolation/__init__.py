"""Running submissions in processes of their own, so that their mistakes cost only them.

A referee's `Lodge` starts a `host`, from which processes with a `Guest` inside are forked. A
`Warden` holds each to its limits, and a `Proxy` makes it an agent like any other.

Whatever the host imports makes every fork slower. So the agents' side imports nothing of the
referee's, and this file imports nothing.
"""
