"""The formats of actions and observations, which the `protocol` argument chooses from.

To add a protocol, subclass `ReplyProtocol` (`base.py`), or `TextProtocol` (`text.py`) if actions are strings,
and enter it in the table below. Episodes and checks see only parsed replies, so they need no change.
"""

from collections.abc import Mapping
from types import MappingProxyType

from envtune_gym.protocols.base import ReplyProtocol
from envtune_gym.protocols.messages import Messages
from envtune_gym.protocols.text import Native, Tags, TextProtocol

TEXT_PROTOCOLS: Mapping[str, TextProtocol] = MappingProxyType({"tags": Tags(), "native": Native()})
PROTOCOLS: Mapping[str, ReplyProtocol] = MappingProxyType({**TEXT_PROTOCOLS, "messages": Messages()})
