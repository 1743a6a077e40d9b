"""Train a Pong player with Stable-Baselines3, for agent.py to enter.

python -m pip install stable-baselines3
python ppo/train.py
aig tournament pong ppo random tracker --load-time 60
"""

from pathlib import Path

from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from aig.rl import GameEnv

if __name__ == "__main__":
    # Choosing in every eighth frame brings a shot's reward within reach of its cause.
    envs = make_vec_env(lambda: GameEnv("pong", opponent="tracker", repeat=8), n_envs=8, seed=0)
    model = PPO("MlpPolicy", envs, n_steps=256, batch_size=256, device="cpu", seed=0, verbose=1)
    model.learn(total_timesteps=150_000)
    model.save(Path(__file__).with_name("model.zip"))
