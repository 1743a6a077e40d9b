"""A Pong agent. Try it with `aig play pong THIS_FILE --watch`."""

from aig import Agent
from aig.games.pong import Command, Object, Pong, PongView, Property


class MyAgent(Agent[Pong]):
    def decide(self, state_view: PongView, dt: float) -> Command:
        ball = state_view.get_property(Object.BALL, Property.POSITION, self.token)
        me = state_view.get_property(Object.MY_PADDLE, Property.POSITION, self.token)

        # This follows the ball, which is often faster than the paddle. To do better, read the
        # ball's Property.VELOCITY and go to where it will be.
        if abs(ball.y - me.y) < 20:
            return Command.STOP
        return Command.GO_UP if ball.y > me.y else Command.GO_DOWN
