"""For `Mixed`: the values that Vehicle provides, and the requests that use another domain's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.vehicle.requests.cabin import screen_request
from envtune_gym.domains.vehicle.requests.navigation import navigation_request, route_to
from envtune_gym.domains.vehicle.scene import THERMOMETER, VehicleScene
from envtune_gym.generation.scene import require


def fuel_level(scene: VehicleScene) -> SharedValue:
    """The gallons in the tank."""
    fuel = scene.state.fuel
    require(fuel == round(fuel, 2))  # else the gauge would show a float's noise
    phrase, calls = "the number of gallons now in my car's tank", [call("displayCarStatus", option="fuel")]
    return SharedValue(phrase, calls, fuel, "number", "I have {} gallons left")


def trip_length(scene: VehicleScene) -> SharedValue:
    """The miles between two cities."""
    trip = scene.pick_trip()
    phrase = f"the driving distance in miles {trip}"
    return SharedValue(phrase, trip.prerequisites, trip.miles, "number", "The drive is {} miles long")


def lowest_pressure(scene: VehicleScene) -> SharedValue:
    """The pressure of the softest tire."""
    phrase, psi = "the lowest of my car's four tire pressures in psi", min(scene.state.tires)
    return SharedValue(phrase, [call("check_tire_pressure")], psi, "number", "My softest tire is at {} psi")


def outside_temperature(scene: VehicleScene) -> SharedValue:
    """The temperature outside."""
    reading = call(THERMOMETER)
    degrees = round(scene.result_of(reading)["outsideTemperature"])
    require(degrees > 0)
    phrase = "the temperature outside my car to the nearest whole degree Celsius"
    return SharedValue(phrase, [reading], degrees, "number", "It is {} degrees outside")


def shop_address(scene: VehicleScene) -> SharedValue:
    """The address of the nearest tire shop."""
    phrase, calls = "the full address of the nearest tire shop", [call("find_nearest_tire_shop")]
    return SharedValue(phrase, calls, scene.state.tire_shop, "address", "I am getting new tires at {}")


def show_value(scene: VehicleScene, shared: SharedValue) -> Request:
    """Show the value on the car's screen."""
    dictated, line = shared.message(scene.draw)
    return screen_request(scene, dictated, [line])


def navigate_to_value(scene: VehicleScene, shared: SharedValue) -> Request:
    """Set the navigation to that address."""
    require(shared.kind == "address")
    return navigation_request(scene, route_to(scene.draw, shared.phrase), shared.text)
