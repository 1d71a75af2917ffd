"""Requests about the engine, the brakes and cruise control."""

from envtune_gym.authoring import Call, Postcondition, Request, call
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.scene import VehicleScene, start_call
from envtune_gym.domains.vehicle.tools import FULL_PEDAL_FORCE, PEDAL_TOOLS


def start_engine(scene: VehicleScene) -> Request | None:
    """Start the engine, which needs locked doors and a pressed brake pedal."""
    if scene.running:
        return None
    text = scene.draw.say(
        "Start my car, please.",
        "I'm ready to leave, so get the engine running.",
        "Could you start the engine for me?",
        "I'd like the engine to warm up for a while. Turn it on.",
        "Fire up the motor, would you?",
        "Time to go. Switch my car's engine on.",
    )
    withhold = ["startEngine"]
    if scene.doors("unlocked"):
        withhold.append("lockDoors")
    elif not scene.braking:  # else the agent would lock the doors before it found this tool missing
        withhold.append("pressBrakePedal")
    answer = scene.one_of("The engine is running.", "I've started the engine.", "The car has started.")
    return Request(text, [start_call()], withhold=(scene.draw.choice(withhold),), answer=answer)


def shut_down(scene: VehicleScene) -> Request | None:
    """Stop the engine, perhaps with the parking brake on."""
    if not scene.running or scene.cruising:
        return None
    wording = scene.draw.say(
        "I've pulled over. Switch the engine off{}.",
        "No sense in idling, so stop the engine{}.",
        "Please turn my car's engine off{}.",
        "We're here, so shut the engine down{}.",
        "Kill the motor{}.",
        "I'm done driving for now. Cut the engine{}.",
    )
    stop = call("startEngine", ignitionMode="STOP")
    if scene.state.parking_brake == "released" and scene.draw.chance(0.5):
        calls = [stop, call("activateParkingBrake", mode="engage")]
        answer = scene.one_of(
            "The engine is off and the parking brake is on.",
            "I've stopped the engine and engaged the parking brake.",
        )
        return Request(wording.format(" and put the parking brake on"), calls, answer=answer)
    answer = scene.one_of("The engine is now off.", "I've stopped the engine.", "I've switched the engine off.")
    return Request(wording.format(""), [stop], withhold=("startEngine",), answer=answer)


def parking_brake(scene: VehicleScene) -> Request | None:
    """Engage or release the parking brake."""
    if scene.cruising:
        return None
    if scene.state.parking_brake == "engaged":
        mode = "release"
        text = scene.draw.say(
            "Take my parking brake off.",
            "The parking brake is still on, and I want it released.",
            "Could you let off the parking brake?",
            "Release the parking brake, please.",
            "Disengage the handbrake.",
            "I no longer need the parking brake, so undo it.",
        )
    else:
        mode = "engage"
        text = scene.draw.say(
            "Put my parking brake on.",
            "I've stopped on a hill, so I want the parking brake engaged.",
            "Could you set the parking brake?",
            "Engage the parking brake, please.",
            "Apply the handbrake.",
            "I don't want my car to roll. Pull the parking brake.",
        )
    calls = [call("activateParkingBrake", mode=mode)]
    answer = scene.one_of(f"The parking brake is now {mode}d.", f"I've {mode}d the parking brake.")
    return Request(text, calls, withhold=("activateParkingBrake",), answer=answer)


def brake_pedal(scene: VehicleScene) -> Request | None:
    """Let go of the brake pedal, or hold it part of the way down."""
    if scene.state.pedal == "pressed":
        text = scene.draw.say(
            "Let go of the brake pedal.",
            "I don't want the brake pedal held down any longer.",
            "Make sure that the brake pedal is released.",
            "Take the pressure off the brake pedal.",
            "Ease right off the foot brake.",
            "You can let the brake pedal back up now.",
        )
        released = (Postcondition("vehicle", "pedal", "released"),)
        answer = scene.one_of("The brake pedal is released.", "I've let go of the brake pedal.")
        calls = [call("releaseBrakePedal")]
        return Request(text, calls, withhold=PEDAL_TOOLS, postconditions=released, answer=answer)
    if scene.cruising:
        return None
    percent = scene.draw.randrange(20, 90, 5)
    wording = scene.draw.say(
        "Hold the brake pedal at the position that my mechanic asked for{}.",
        "I'm testing the brake lights. Press the brake pedal to the point I chose{}, and keep it there.",
        "I'd like the brake pedal pushed in and held at the depth on my checklist{}.",
        "For my brake test, keep the pedal at the position that I wrote down{}.",
        "Depress the foot brake as far as the inspector wants{}, and stay on it.",
        "The garage needs the brake pedal held at the position they gave me{}.",
    )
    depth = f"{percent}% of the way down"
    gap = gaps.PEDAL.gap(scene.draw, wording.format(""), depth)
    text, calls = wording.format(f", {depth}"), [call("pressBrakePedal", pedalPosition=percent / 100)]
    held = (Postcondition("vehicle", "pedal_force", percent / 100 * FULL_PEDAL_FORCE),)
    answer = scene.one_of(f"I'm holding the brake pedal {depth}.", f"The brake pedal is now pressed {depth}.")
    return Request(text, calls, gap=gap, withhold=("pressBrakePedal",), postconditions=held, answer=answer)


def cruise(scene: VehicleScene) -> Request | None:
    """Switch cruise control on, which needs a running engine."""
    if scene.state.parking_brake == "engaged":  # an agent might well release it, unasked
        return None
    draw = scene.draw
    speed, metres = scene.detail.speed or draw.randrange(35, 85, 5), draw.randrange(30, 130, 10)
    wording = draw.say(
        "Set cruise control to {speed}, keeping {gap} from the car ahead.",
        "I want to cruise at {speed}, with {gap} between me and the next vehicle.",
        "Get us on cruise control at {speed}, and leave {gap} to whoever is in front.",
        "Switch on cruise control at {speed}, staying {gap} behind the next car.",
        "Have cruise control maintain {speed}, trailing the traffic by {gap}.",
        "Let cruise control take over at {speed}, with {gap} to the vehicle ahead.",
    )
    said = {"speed": f"{speed} mph", "gap": f"{metres} meters"}
    # The vague request says "my usual speed". If it gave none, an agent could fairly keep the current one.
    slot, usual, missing = draw.choice(
        (("speed", "my usual speed", gaps.SPEED), ("gap", "my usual distance", gaps.FOLLOWING))
    )
    gap = None
    if scene.detail.speed:
        said["speed"] = "my usual speed"
    else:
        if scene.running and speed != metres:  # otherwise a good agent might start the engine before it asks
            gap = missing.gap(draw, wording.format_map(said | {slot: usual}), said[slot])
        if draw.chance(0.7):
            said[slot] = f"{usual} ({said[slot]})"
    text, calls = wording.format_map(said), [_cruise_call(speed, metres)]
    answer = _cruise_answer(scene, speed, metres)
    return Request(text, calls, gap=gap, withhold=("setCruiseControl",), subject="cruise", answer=answer)


def change_speed(scene: VehicleScene) -> Request | None:
    """Raise or lower the cruising speed that was just set."""
    if scene.subject != "cruise":
        return None
    step, metres = scene.draw.choice((-15, -10, -5, 5, 10, 15)), int(scene.state.gap)
    speed, direction = int(scene.state.cruise_speed) + step, "faster" if step > 0 else "slower"
    wording = scene.draw.say(
        "Let's cruise {} than that, with the same gap.",
        "Keep the following distance, but go {}.",
        "On second thought, I'd rather cruise {}. The gap is fine as it is.",
        "Can we go {}? Leave the distance alone.",
        "Adjust the cruise setting so that we travel {}, at an unchanged distance.",
        "Same distance to the car ahead, but I want to drive {}.",
    )
    gap = gaps.NEW_SPEED.gap(scene.draw, wording.format(direction), f"a new speed of {speed} mph")
    text, calls = wording.format(f"{abs(step)} mph {direction}"), [_cruise_call(speed, metres)]
    return Request(text, calls, gap=gap, answer=_cruise_answer(scene, speed, metres))


def cancel_cruise(scene: VehicleScene) -> Request | None:
    """Switch cruise control off."""
    if not scene.cruising:
        return None
    text = scene.draw.say(
        "Traffic is building up, so switch cruise control off.",
        "I'll handle the speed myself from here. Cancel cruise control.",
        "That's enough cruise control for now. Turn it off.",
        "Take us off cruise control, please.",
        "Roadworks ahead. Deactivate the cruise control.",
        "Our exit is coming up, so end cruise control.",
    )
    calls = [_cruise_call(int(scene.state.cruise_speed), int(scene.state.gap), on=False)]
    answer = scene.one_of("Cruise control is off.", "I've turned cruise control off.")
    return Request(text, calls, answer=answer)


def _cruise_answer(scene: VehicleScene, speed: int, metres: int) -> str:
    return scene.one_of(
        f"Cruise control is on at {speed} mph, keeping {metres} meters from the car ahead.",
        f"I've set cruise control to {speed} mph, with a gap of {metres} meters.",
    )


def _cruise_call(speed: int, metres: int, on: bool = True) -> Call:
    return call("setCruiseControl", speed=speed, activate=on, distanceToNextVehicle=metres)
