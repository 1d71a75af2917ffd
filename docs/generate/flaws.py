"""The list of BFCL's flawed tasks."""

from envtune_gym.core.task import VARIANTS
from envtune_gym.suites.bfcl.flaws import flawed_tasks, known_flaws

KINDS = {
    "unsolvable": ("Unsolvable", "The reference needs a value or a tool that the agent can't get."),
    "inconsistent": ("Inconsistent", "The reference does something other than what the user asks."),
    "no_gap": (
        "Nothing is missing",
        "The agent has to hold back, although it could act, or could not know otherwise without acting.\n"
        "Official scoring does not check such a turn.",
    ),
}


def flaws_page() -> str:
    text = f"""# Flawed BFCL tasks

On these {len(flawed_tasks())} of [the 800 tasks](bfcl.md), an agent that does what the user says can be
scored wrong. `skip_flawed=True`, or `--skip-flawed`, leaves them out of `task_ids` and of seeded resets. Use it
for training. A score without them can't be compared with the leaderboard's.

The list is model-labelled, from one reading of every task beside its reference solution. It holds clear cases
only, so it may be incomplete.
"""
    for kind, (title, meaning) in KINDS.items():
        text += f"\n## {title}\n\n{meaning}\n\n| Scenario | Variants | Problem |\n|---|---|---|\n"
        for flaw in known_flaws():
            if flaw.kind == kind:
                variants = "all" if flaw.variants == VARIANTS else ", ".join(flaw.variants)
                text += f"| {flaw.scenario} | {variants} | {flaw.problem} |\n"
    return text
