"""Run clang-tidy on every file that a build compiles, or on the given ones.

A file is skipped if it passed before with the same flags, configuration, clang-tidy, and text of
itself and of all that it includes. The marks are kept under the user's cache folder.
"""

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = ["clang-tidy-19", "--quiet", "--extra-arg=-Wno-unknown-warning-option"]
ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gnomon" / "tidy"


@functools.cache
def file_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def fingerprint(entry: dict[str, str], tool: str) -> str:
    command = shlex.split(entry["command"])
    output = command.index("-o")
    del command[output : output + 2]
    rule = subprocess.run([*command, "-M"], cwd=entry["directory"], capture_output=True, text=True).stdout
    inputs = [Path(entry["directory"], name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    inputs += [file for folder in Path(entry["file"]).parents if (file := folder / ".clang-tidy").exists()]
    # Without the project's own path, so that every checkout shares the marks.
    parts = [tool, *TIDY, *command, *map(file_hash, inputs)]
    return hashlib.sha256("\0".join(parts).replace(str(ROOT), "").encode()).hexdigest()


def check(entry: dict[str, str], build: Path, tool: str) -> str:
    mark = CACHE / fingerprint(entry, tool)
    if mark.exists():
        return "unchanged"
    done = subprocess.run([*TIDY, "-p", str(build), entry["file"]], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return "faulty"
    mark.touch()
    return "clean"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("files", type=lambda name: Path(name).resolve(), nargs="*")
    options = parser.parse_args()

    entries = json.loads((options.build / "compile_commands.json").read_text(encoding="utf-8"))
    entries = [entry for entry in entries if not options.files or Path(entry["file"]).resolve() in options.files]
    tool = subprocess.run([TIDY[0], "--version"], capture_output=True, text=True, check=True).stdout
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda entry: check(entry, options.build, tool), entries))
    print(", ".join(f"{outcomes.count(kind)} {kind}" for kind in ("clean", "unchanged", "faulty")))
    return 1 if "faulty" in outcomes or not outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
