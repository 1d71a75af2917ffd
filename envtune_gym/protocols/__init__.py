"""The formats of actions and observations, which the `protocol` argument chooses from."""

from collections.abc import Mapping
from types import MappingProxyType

from envtune_gym.protocols.base import ReplyProtocol
from envtune_gym.protocols.messages import Messages
from envtune_gym.protocols.text import Native, Tags, TextProtocol

TEXT_PROTOCOLS: Mapping[str, TextProtocol] = MappingProxyType({"tags": Tags(), "native": Native()})
PROTOCOLS: Mapping[str, ReplyProtocol] = MappingProxyType({**TEXT_PROTOCOLS, "messages": Messages()})
