"""The ending that hints share when a call is missing."""


def next_step(first: str) -> str:
    """Sentences that tell the agent to make a missing call, and then to repeat the one that failed.

    Told only the cause, a small tool-trained model apologises. Told only the first call, it stops after that
    one. It needs both calls, in words like those of its template. "If you can" allows for a withheld tool.
    """
    return (
        f"If you can, generate the function call to {first} now. "
        "After that, immediately generate the {tool} function call again."
    )
