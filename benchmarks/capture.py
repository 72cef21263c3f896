"""A first capture of 1 GB of agent files beside `jq empty`, and a capture with nothing new."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from agent_files import generate
from harness import GITMEM, compare, once


def measure(folder, megabytes, windows):
    sources = generate(folder / "agents", megabytes * 10**6, windows, windows)
    home = folder / "home"
    flags = [word for source in sources for word in ("--source", f"{source.kind}:{source.path}")]
    once([GITMEM, "init", home / "memory", *flags], home)
    walk = ["find", folder / "agents", "-type", "f", "-exec", "jq", "empty", "{}", "+"]
    jq, first = once(walk, home), once([GITMEM, "capture"], home)
    print(f"{megabytes} MB in {windows} files and windows")
    print(f"  jq empty       {jq.seconds:6.2f} s, {jq.cpu:.2f} s of CPU")
    print(
        f"  first capture  {first.seconds:6.2f} s, {first.cpu:.2f} s of CPU, "
        f"{first.megabytes:.0f} MB; {first.seconds / jq.seconds:.2f} times jq"
    )
    idle = compare({word: partial(once, [GITMEM, word], home) for word in ("--version", "capture")})
    version, quiet = idle["--version"].seconds, idle["capture"].seconds
    print(f"  nothing new    {quiet:6.3f} s; {quiet / version:.2f} times --version")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--windows", type=int, default=2000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), options.megabytes, options.windows)
