"""Every speed and memory benchmark, in one run: `make bench`."""

import argparse
import subprocess
import sys
from pathlib import Path

BENCHMARKS = "stepping simulating waiting leagues questions page starting solving growth learning"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", help="a Python that has the packages of peers.txt")
    parser.add_argument("--beside", help="a commit to time the whole commands beside")
    given = parser.parse_args()
    arguments = {"stepping": given.peers, "waiting": given.beside}
    for name in BENCHMARKS.split():
        print(f"\n== {name}", flush=True)
        command = [sys.executable, Path(__file__).with_name(f"{name}.py")]
        if arguments.get(name):
            command.append(arguments[name])
        subprocess.run(command, check=True)
