import subprocess
import sys

COMMAND = [sys.executable, "-m", "envtune_gym"]


def envtune(*arguments, typed="", status=0):
    """Run the real command, and return all that it printed."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], input=typed, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout if status == 0 else done.stderr
