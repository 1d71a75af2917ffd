"""The tasks of `EnvTune/Mixed-v0`. What carries across is in each domain's `facts` and `uses`."""

from functools import partial

from envtune_gym.domains.filesystem.tasks import BLUEPRINT as FILE_SYSTEM
from envtune_gym.domains.math.tasks import BLUEPRINT as MATH
from envtune_gym.domains.messaging.tasks import BLUEPRINT as MESSAGING
from envtune_gym.domains.social.tasks import BLUEPRINT as SOCIAL_MEDIA
from envtune_gym.domains.ticketing.tasks import BLUEPRINT as TICKETING
from envtune_gym.domains.trading.tasks import BLUEPRINT as TRADING
from envtune_gym.domains.travel.tasks import BLUEPRINT as TRAVEL
from envtune_gym.domains.vehicle.tasks import BLUEPRINT as VEHICLE
from envtune_gym.generation.source import tasks_of

BLUEPRINTS = (FILE_SYSTEM, TRAVEL, VEHICLE, SOCIAL_MEDIA, TRADING, MESSAGING, TICKETING, MATH)

TASKS = partial(tasks_of, "Mixed", BLUEPRINTS)
