"""The request that relies on a detail which the user mentioned at the start."""

from envtune_gym.authoring import Request
from envtune_gym.domains.vehicle.requests import cabin, driving, fuel, navigation, trips
from envtune_gym.domains.vehicle.scene import VehicleScene


def use_detail(scene: VehicleScene) -> Request | None:
    """Cruise, convert, drive somewhere or show a note, with a value that the user mentioned at the start."""
    detail = scene.detail
    if detail.speed:
        return None if scene.called("setCruiseControl") else driving.cruise(scene)
    if detail.container:
        return None if scene.called("liter_to_gallon") else fuel.convert_volume(scene)
    if detail.note:
        return cabin.show_note(scene)
    if detail.place:
        return navigation.navigate(scene)
    return trips.distance(scene) if detail.city and detail.city not in scene.looked_up else None
