"""The episodes that `envtune train` opens and ends with."""

from envtune_gym.agents.settings import EnvSettings
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.cli.play import show_episode
from envtune_gym.cli.terminal import say, show_messages
from envtune_gym.core.call import Call
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Message, clip, message_text
from envtune_gym.protocols import PROTOCOLS

_SHOWN_MESSAGES, _SHOWN_CHARS = 24, 400
# Two turns. The first needs a change of directory and then one call on a file.
TASK_ID = "FileSystem/train/L1/base/9258"


def show_demo() -> None:
    """Make the paper's mistake of giving a path, then let the oracle go on. The env's part is real."""
    env = EnvSettings(id="EnvTune/FileSystem-v0", scoring="complete").make(None, hints=True)
    oracle = env.get_wrapper_attr("oracle_action")
    env.reset(options={"task_id": TASK_ID})
    enter, act = (env.step(oracle())[4]["calls"][0] for _ in range(2))
    path = f"{enter['arguments']['folder']}/{act['arguments']['file_name']}"
    mistake = Call(act["name"], {**act["arguments"], "file_name": path})
    scripted = [PROTOCOLS["tags"].write(Reply([mistake], thought="I'll give the path."))]

    _, info = env.reset(options={"task_id": TASK_ID})
    say("A scripted episode, to show the hints and the progress reward:", "bold")
    show_messages(info["messages"][1:])
    show_episode(env, lambda: scripted.pop() if scripted else oracle())


def show_before_and_after(folder: RunFolder, decodings: int) -> None:
    """One greedy test episode from each end of a run. It is one that training solved, if there is any."""
    # A test's log ends with its greedy episodes.
    logs = (folder.read_transcripts(phase) for phase in ("before", "after"))
    pairs = [*zip(*(log[-len(log) // decodings :] for log in logs), strict=True)]
    gained = [(before, after) for before, after in pairs if after.success and not before.success]
    pair = min(gained or pairs, key=lambda pair: (-pair[1].num_turns * bool(gained), len(pair[1].steps)))
    which = f"one of the {len(gained)} test tasks that training solved" if gained else "a test task"
    for phase, transcript in zip(("Before", "After"), pair, strict=True):
        verdict = f"{sum(transcript.turn_scores):.0f} of {transcript.num_turns} turns passed"
        about = f", on {which} ({transcript.task_id})" * (phase == "Before")
        say(f"\n{phase} training{about}: {verdict}", "bold")
        messages = transcript.messages[1:]
        show_messages(
            Message(role=m["role"], content=clip(message_text(m), _SHOWN_CHARS))
            for m in messages[:_SHOWN_MESSAGES]
        )
        if len(messages) > _SHOWN_MESSAGES:
            say(f"and {len(messages) - _SHOWN_MESSAGES} more messages", "dim")
