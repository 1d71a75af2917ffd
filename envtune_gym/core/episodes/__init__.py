"""One play of a task, in each of its kinds. An episode knows nothing of text formats or of Gymnasium."""

from envtune_gym.core.episodes.dialogue import DialogueEpisode
from envtune_gym.core.episodes.perturbed import PerturbedEpisode
from envtune_gym.core.episodes.recall import RecallEpisode
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.task import Task


def start_episode(task: Task, max_steps_per_turn: int) -> Episode:
    """An episode of the kind that the task calls for."""
    if task.view:
        return PerturbedEpisode(task, max_steps_per_turn)
    kind = DialogueEpisode if task.dialogue else RecallEpisode if task.recall else Episode
    return kind(task, max_steps_per_turn)
