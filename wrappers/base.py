"""What our wrappers have in common."""

from typing import Any, ClassVar, Self

import gymnasium as gym

from envtune_gym.core.cloning import fork


class TextWrapper(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Records its arguments for the env's spec, and is quick to fork."""

    _shared_by_forks: ClassVar[frozenset[str]] = frozenset({"_saved_kwargs"})

    def __init__(self, env: gym.Env[Any, Any], **arguments: Any) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, **arguments)
        gym.Wrapper.__init__(self, env)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return fork(self, memo, self._shared_by_forks)
