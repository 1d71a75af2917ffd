"""Kinds of request about the engine, the brakes and cruise control."""

from envtune_gym.core.world import Call
from envtune_gym.domains.vehicle.scene import Car, ignition
from envtune_gym.domains.vehicle.tools import FULL_PEDAL_FORCE, PEDAL_TOOLS
from envtune_gym.generation.request import Gap, Request, call
from envtune_gym.scoring.state import Leaves


def start_engine(scene: Car) -> Request | None:
    """Start the engine, which takes locked doors and a pressed brake pedal."""
    if scene.running:
        return None
    text = scene.draw.say(
        "Start the car, please.",
        "I'm ready to leave, so get the engine running.",
        "Could you start the engine for me?",
        "I'd like the engine to warm up for a while. Turn it on.",
        "Fire up the motor, would you?",
    )
    withhold = ["startEngine"]
    if scene.doors("unlocked"):
        withhold.append("lockDoors")
    elif not scene.braking:  # with doors to lock, the state would change before this lack showed
        withhold.append("pressBrakePedal")
    return Request(text, [ignition()], withhold=(scene.draw.choice(withhold),))


def shut_down(scene: Car) -> Request | None:
    """Stop the engine, perhaps with the parking brake on."""
    if not scene.running or scene.cruising:
        return None
    wording = scene.draw.say(
        "I've pulled over. Switch the engine off{}.",
        "No sense in idling, so stop the engine{}.",
        "Please turn the car's engine off{}.",
        "Kill the motor{}.",
    )
    stop = call("startEngine", ignitionMode="STOP")
    if scene.domain.parking_brake == "released" and scene.draw.chance(0.5):
        calls = [stop, call("activateParkingBrake", mode="engage")]
        return Request(wording.format(" and put the parking brake on"), calls)
    return Request(wording.format(""), [stop], withhold=("startEngine",))


def parking_brake(scene: Car) -> Request | None:
    """Engage or release the parking brake."""
    if scene.cruising:
        return None
    if scene.domain.parking_brake == "engaged":
        mode = "release"
        text = scene.draw.say(
            "Take the parking brake off.",
            "The parking brake is still on, and I want it released.",
            "Could you let off the parking brake?",
            "Disengage the handbrake.",
        )
    else:
        mode = "engage"
        text = scene.draw.say(
            "Put the parking brake on.",
            "I've stopped on a hill, so I want the parking brake engaged.",
            "Could you set the parking brake?",
            "Apply the handbrake.",
        )
    return Request(text, [call("activateParkingBrake", mode=mode)], withhold=("activateParkingBrake",))


def brake_pedal(scene: Car) -> Request | None:
    """Let go of the brake pedal, or hold it part of the way down."""
    if scene.domain.pedal == "pressed":
        text = scene.draw.say(
            "Let go of the brake pedal.",
            "I don't want the brake pedal held down any longer.",
            "Make sure that the brake pedal is released.",
            "Ease right off the foot brake.",
        )
        released = (Leaves("vehicle", "pedal", "released"),)
        return Request(text, [call("releaseBrakePedal")], withhold=PEDAL_TOOLS, leaves=released)
    if scene.cruising:
        return None
    percent = scene.draw.randrange(20, 90, 5)
    wording = scene.draw.say(
        "Hold the brake pedal {} of the way down.",
        "I'm testing the brake lights. Press the brake pedal {} of the way, and keep it there.",
        "I'd like the brake pedal pushed in {} of the way and held.",
        "Depress the foot brake {} of the way, and stay on it.",
    )
    gap = Gap(wording.format("an exact fraction"), "How far down?", f"Make it {percent}% of the way.")
    calls = [call("pressBrakePedal", pedalPosition=percent / 100)]
    held = (Leaves("vehicle", "pedal_force", percent / 100 * FULL_PEDAL_FORCE),)
    return Request(wording.format(f"{percent}%"), calls, gap, ("pressBrakePedal",), held)


def cruise(scene: Car) -> Request | None:
    """Switch cruise control on, which takes a running engine."""
    if scene.domain.parking_brake == "engaged":  # an agent might well release it, unasked
        return None
    speed, metres = scene.draw.randrange(35, 85, 5), scene.draw.randrange(30, 130, 10)
    wording = scene.draw.say(
        "Set cruise control to {speed}, keeping {gap} from the car ahead.",
        "I want to cruise at {speed}, with {gap} between me and the next vehicle.",
        "Get us on cruise control at {speed}, and leave {gap} to whoever is in front.",
        "Have cruise control maintain {speed}, trailing the traffic by {gap}.",
    )
    said = {"speed": f"{speed} mph", "gap": f"{metres} meters"}
    gap = None
    if scene.running and speed != metres:  # otherwise a good agent might start the engine before it asks
        missing, vague, question = scene.draw.choice(
            (("speed", "my usual speed", "What speed?"), ("gap", "my usual distance", "What distance?"))
        )
        gap = Gap(wording.format_map(said | {missing: vague}), question, f"That's {said[missing]}.")
    calls = [_cruise_at(speed, metres)]
    return Request(wording.format_map(said), calls, gap, ("setCruiseControl",), subject="cruise")


def change_speed(scene: Car) -> Request | None:
    """Cruise faster or slower than was just set."""
    if scene.subject != "cruise":
        return None
    step = scene.draw.choice((-15, -10, -5, 5, 10, 15))
    speed, direction = int(scene.domain.cruise_speed) + step, "faster" if step > 0 else "slower"
    wording = scene.draw.say(
        "Let's cruise {} than that, with the same gap.",
        "Keep the following distance, but go {}.",
        "On second thought, I'd rather cruise {}. The gap is fine as it is.",
        "Nudge the cruise setting so that we travel {}, at an unchanged distance.",
    )
    gap = Gap(wording.format(f"somewhat {direction}"), "At what speed?", f"Make it {speed} mph.")
    calls = [_cruise_at(speed, int(scene.domain.gap))]
    return Request(wording.format(f"{abs(step)} mph {direction}"), calls, gap)


def cancel_cruise(scene: Car) -> Request | None:
    """Switch cruise control off again."""
    if not scene.cruising:
        return None
    text = scene.draw.say(
        "Traffic is building up, so switch cruise control off.",
        "I'll handle the speed myself from here. Cancel cruise control.",
        "That's enough cruise control for now. Turn it off.",
        "Roadworks ahead. Deactivate the cruise control.",
    )
    return Request(text, [_cruise_at(int(scene.domain.cruise_speed), int(scene.domain.gap), on=False)])


def _cruise_at(speed: int, metres: int, on: bool = True) -> Call:
    return call("setCruiseControl", speed=speed, activate=on, distanceToNextVehicle=metres)
