"""Enters the model that train.py saves."""

from pathlib import Path

from stable_baselines3 import PPO

from aig.games.pong import Pong
from aig.rl import PolicyAgent

MODEL = PPO.load(Path(__file__).with_name("model.zip"), device="cpu")


class Trained(PolicyAgent[Pong]):
    repeat = 8

    def policy(self, observation):
        action, _ = MODEL.predict(observation, deterministic=True)
        return action
