"""The paper's changes to an environment. They use only the Gymnasium API and `info`."""

from envtune_gym.wrappers.feedback import ActionableFeedback
from envtune_gym.wrappers.rewards import FormatReward, ProgressReward

__all__ = ["ActionableFeedback", "FormatReward", "ProgressReward"]
