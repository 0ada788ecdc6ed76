"""Running commands as a user would, with nothing of this checkout on the path."""

import os
import subprocess


def run(*command, cwd=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment.update({name: str(value) for name, value in variables.items()})
    return subprocess.check_output(list(map(str, command)), cwd=cwd, env=environment, text=True)


def set_up(root, commands):
    """Runs shell commands that may use the functions of scripts/lib/setup.sh."""
    return run("bash", "-c", f'source "$0"; {commands}', root / "scripts/lib/setup.sh")
