"""Collects a GRPO group with nothing but Gymnasium. Put your own model in `reply`."""

import json
import random
import statistics

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

ENV_ID, GROUP_SIZE = "envtune_gym:EnvTune/Trading-v0", 8
WRAPPERS = ("envtune_gym.wrappers:ActionableFeedback", "envtune_gym.wrappers:ProgressReward")


def reply(messages, tools):
    """A stand-in for a model: it calls tools that need no arguments, and then answers."""
    simple = [tool["function"]["name"] for tool in tools if not tool["function"]["parameters"]["required"]]
    if not simple or (messages[-1]["role"] == "tool" and random.random() < 0.5):
        return "<think></think><answer>Done.</answer>"
    call = {"name": random.choice(simple), "arguments": {}}
    return f"<think></think><tool_call>{json.dumps([call])}</tool_call>"


def rollout(env, seed):
    _, info = env.reset(seed=seed)  # the same seed gives the whole group the same task
    messages, tools, total, over = info["messages"], info["tools"], 0.0, False
    while not over:
        text = reply(messages, tools)
        _, reward, terminated, truncated, info = env.step(text)
        messages += [{"role": "assistant", "content": text}, *info["messages"]]
        tools, total, over = info.get("tools", tools), total + reward, terminated or truncated
    return messages, total


if __name__ == "__main__":
    random.seed(0)
    env = gym.make(ENV_ID, level=0)
    for wrapper in WRAPPERS:
        env = load_env_creator(wrapper)(env)
    for seed in range(12):
        rewards = [rollout(env, seed)[1] for _ in range(GROUP_SIZE)]
        mean, spread = statistics.fmean(rewards), statistics.pstdev(rewards)
        advantages = [round((reward - mean) / (spread + 1e-4), 2) for reward in rewards]
        print(f"task {seed}: mean reward {mean:.2f}, advantages {advantages}")
