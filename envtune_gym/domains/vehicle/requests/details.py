"""The request that relies on a detail which the user mentioned at the start."""

from envtune_gym.authoring import Request
from envtune_gym.domains.vehicle.requests import cabin, driving, fuel, navigation, trips
from envtune_gym.domains.vehicle.scene import VehicleScene
from envtune_gym.generation.scene import require


def use_detail(scene: VehicleScene) -> Request:
    """Cruise, convert, drive somewhere or show a note, with a value that the user mentioned at the start."""
    detail = require(scene.detail)
    request, is_used = {
        "speed": (driving.cruise, scene.called("setCruiseControl")),
        "container": (fuel.convert_volume, scene.called("liter_to_gallon")),
        "note": (cabin.show_note, False),
        "address": (navigation.navigate, False),
        "city": (trips.distance, detail.value in scene.looked_up),
    }[detail.kind]
    require(not is_used)
    return request(scene)
