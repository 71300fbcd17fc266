"""Runs a program in a Python of its own, for the tests of forks, exits and machines."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import texfft


def run_program(text, **environment):
    """Requires status 0, and returns what the program wrote to standard output and standard error."""
    path = os.pathsep.join([str(Path(texfft.__file__).parents[1]), str(Path(__file__).parent)])
    run = subprocess.run(
        [sys.executable, "-c", "import numpy as np, texfft\n" + textwrap.dedent(text)],
        env=os.environ | {"PYTHONPATH": path} | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert run.returncode == 0, run.stderr
    return run.stdout, run.stderr


def exit_during(call, setup=""):
    """Returns what a program wrote to standard error, which ended while two daemon threads repeated `call`."""
    return run_program(f"""
        import itertools, threading
        {setup}
        started = threading.Semaphore(0)
        def work():
            for i in itertools.count():
                {call}
                started.release()
        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        started.acquire()
    """)[1]
