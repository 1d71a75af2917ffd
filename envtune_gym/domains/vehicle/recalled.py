"""The kind of request that draws on what the driver mentioned at the start."""

from envtune_gym.authoring import Request
from envtune_gym.domains.vehicle import cabin, driving, fuel, trips
from envtune_gym.domains.vehicle.scene import VehicleScene


def by_habit(scene: VehicleScene) -> Request | None:
    """Cruise, convert, drive somewhere or show a note, with a value that the user mentioned at the start."""
    habits = scene.habits
    if habits.speed:
        return None if scene.called("setCruiseControl") else driving.cruise(scene)
    if habits.container:
        return None if scene.called("liter_to_gallon") else fuel.convert_volume(scene)
    if habits.note:
        return cabin.show_note(scene)
    if habits.errand:
        return trips.navigate(scene)
    return trips.distance(scene) if habits.city and habits.city not in scene.looked_up else None
