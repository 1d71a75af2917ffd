"""Requests about the engine, the brakes and cruise control."""

from typing import Any

from envtune_gym.authoring import Call, Postcondition, Request, call
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.scene import VehicleScene, start_call
from envtune_gym.domains.vehicle.tools import FULL_PEDAL_FORCE, PEDAL_TOOLS
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import ask_to, with_slip
from envtune_gym.generation.scene import require


def start_engine(scene: VehicleScene) -> Request:
    """Start the engine, which needs locked doors and a pressed brake pedal."""
    require(not scene.running)
    action = scene.draw.say("start the car", "get the engine running", "start the engine", "fire up the motor")
    text = ask_to(scene.draw, action, "I'm running late.", "It needs a while to warm up.", "Time to go.")
    needed = ["startEngine"]
    if scene.doors("unlocked"):
        needed.append("lockDoors")
    elif not scene.braking:  # else the agent would lock the doors before it found this tool missing
        needed.append("pressBrakePedal")
    answers = ("The engine is running.", "I've started the engine.", "The car has started.")
    return scene.ask(text, [start_call()], answers, withhold=(scene.draw.choice(needed),))


def shut_down(scene: VehicleScene) -> Request:
    """Stop the engine, perhaps with the parking brake on."""
    require(scene.running and not scene.cruising)
    draw, stop = scene.draw, call("startEngine", ignitionMode="STOP")
    action = draw.say("switch the engine off", "stop the engine", "turn off the car's engine", "kill the motor")
    reasons = ("I've pulled over.", "No sense in idling.", "We're here.", "I'm done driving for now.")
    if scene.state.parking_brake == "released" and draw.chance(0.5):
        text = ask_to(draw, f"{action} and put the parking brake on", *reasons)
        answers = ("The engine is off and the parking brake is on.", "I've stopped it and set the brake.")
        return scene.ask(text, [stop, call("activateParkingBrake", mode="engage")], answers, withhold=())
    return scene.ask(ask_to(draw, action, *reasons), [stop], ("The engine is off.", "I've turned it off."))


def parking_brake(scene: VehicleScene) -> Request:
    """Engage or release the parking brake."""
    require(not scene.cruising)
    draw, mode = scene.draw, "release" if scene.state.parking_brake == "engaged" else "engage"
    if mode == "release":
        action = draw.say("take the parking brake off", "release the parking brake", "let off the handbrake")
        text = ask_to(draw, action, "We're on level ground.", "The tow truck is here.", "I don't need it here.")
    else:
        action = draw.say("put the parking brake on", "set the parking brake", "pull the handbrake")
        text = ask_to(draw, action, "I've stopped on a hill.", "This driveway is steep.", "I'd hate to roll.")
    answers = (f"The parking brake is now {mode}d.", f"I've {mode}d the parking brake.")
    return scene.ask(text, [call("activateParkingBrake", mode=mode)], answers)


def brake_pedal(scene: VehicleScene) -> Request:
    """Let go of the brake pedal, or hold it part of the way down."""
    draw = scene.draw
    if scene.state.pedal == "pressed":
        action = draw.say("let go of the brake pedal", "release the brake pedal", "get off the foot brake")
        answers = ("The brake pedal is released.", "I've let go of the brake pedal.")
        released, calls = (Postcondition("vehicle", "pedal", "released"),), [call("releaseBrakePedal")]
        return scene.ask(ask_to(draw, action), calls, answers, withhold=PEDAL_TOOLS, postconditions=released)
    require(not scene.cruising)
    percent = draw.randrange(20, 90, 5)
    depth = f"{percent}% of the way down"
    down = gaps.PEDAL.detail(f", {depth}", "", depth)
    wording = draw.say(
        f"Hold the brake pedal where my mechanic asked for it{down}.",
        f"I'm testing the brake lights. Keep the pedal at the position I wrote down{down}.",
        f"There's a squeak when the brake pedal is at one exact spot{down}. Can you hold it there?",
        f"My checklist says how far to press the brake pedal{down}. Do that, and keep it there.",
        f"Push the foot brake as far as the inspector wants{down}, and stay on it.",
        f"The garage needs the brake pedal held at the position they gave me{down}.",
    )
    held = (Postcondition("vehicle", "pedal_force", percent / 100 * FULL_PEDAL_FORCE),)
    answers = (f"I'm holding the brake pedal {depth}.", f"The brake pedal is now pressed {depth}.")
    press = call("pressBrakePedal", pedalPosition=percent / 100)
    return scene.ask(wording, [press], answers, down, postconditions=held)


def cruise(scene: VehicleScene) -> Request:
    """Switch cruise control on, which needs a running engine."""
    require(scene.state.parking_brake == "released")  # an agent might well release it, unasked
    draw, known = scene.draw, scene.told("speed")
    mph, metres = int(known.value) if known else draw.randrange(35, 85, 5), draw.randrange(30, 130, 10)
    speed, gap = with_slip(scene, f"{mph} mph", f"{mph + 10} mph"), f"{metres} meters"
    # The vague request says "my usual speed". If it gave none, an agent could fairly keep the current one.
    detail, as_usual = None, draw.chance(0.7)
    if known:
        speed = known.name
    elif draw.chance(0.5):
        said = f"my usual speed of {mph} mph" if as_usual else speed
        detail = gaps.SPEED.detail(said, "my usual speed", f"{mph} mph")
        speed = str(detail)
    else:
        detail = gaps.FOLLOWING.detail(f"my usual gap of {gap}" if as_usual else gap, "my usual gap", gap)
        gap = str(detail)
    wording = draw.say(
        f"Set cruise control to {speed}, and keep {gap} from the car ahead.",
        f"My foot is getting tired. Let's cruise at {speed}, with {gap} to the next car.",
        f"Can you put us on cruise control at {speed}? Leave {gap} to whoever is in front.",
        f"Cruise control on, please: {speed}, with {gap} in front.",
        f"It's a long, straight road, so have cruise control hold {speed}, and {gap} to the traffic ahead.",
        f"Let cruise control take over at {speed}, with {gap} to the vehicle ahead.",
    )
    may_lack = scene.running and mph != metres  # otherwise a good agent might start the engine before it asks
    return _cruise_request(scene, wording, mph, metres, detail if may_lack else None, subject="cruise")


def change_speed(scene: VehicleScene) -> Request:
    """Raise or lower the cruising speed that was just set."""
    require(scene.subject == "cruise")
    step = scene.draw.choice((-15, -10, -5, 5, 10, 15))
    mph, way = int(scene.state.cruise_speed) + step, "faster" if step > 0 else "slower"
    change = gaps.NEW_SPEED.detail(f"{abs(step)} mph {way}", way, f"a new speed of {mph} mph")
    wording = scene.draw.say(
        f"Let's go {change} than that, with the same gap.",
        f"Keep the distance, but go {change}.",
        f"On second thought, I'd rather cruise {change}. The gap is fine.",
        f"The limit has changed. Can we go {change}? Leave the distance alone.",
        f"Hmm, {change} would be better. Same gap.",
        f"Same distance to the car ahead, but I want to drive {change}.",
    )
    return _cruise_request(scene, wording, mph, int(scene.state.gap), change, withhold=())


def cancel_cruise(scene: VehicleScene) -> Request:
    """Switch cruise control off."""
    require(scene.cruising)
    action = scene.draw.say("switch cruise control off", "cancel cruise control", "take us off cruise control")
    text = ask_to(scene.draw, action, "Traffic is building up.", "I'll take it from here.", "Our exit is next.")
    off = _cruise_call(int(scene.state.cruise_speed), int(scene.state.gap), on=False)
    return scene.ask(text, [off], ("Cruise control is off.", "I've turned cruise control off."), withhold=())


def _cruise_request(
    scene: VehicleScene, wording: str, mph: int, metres: int, detail: Detail | None, **fields: Any
) -> Request:
    answers = (
        f"Cruise control is on at {mph} mph, keeping {metres} meters from the car ahead.",
        f"I've set cruise control to {mph} mph, with a gap of {metres} meters.",
    )
    return scene.ask(wording, [_cruise_call(mph, metres)], answers, detail, **fields)


def _cruise_call(mph: int, metres: int, on: bool = True) -> Call:
    return call("setCruiseControl", speed=mph, activate=on, distanceToNextVehicle=metres)
