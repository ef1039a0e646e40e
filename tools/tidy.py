"""Run clang-tidy on every file that a build compiles, or on the given ones.

Most of its time goes into the library headers, so the files of a folder are checked several at once, as one
translation unit. A file is skipped if it passed before with the same flags, configuration, clang-tidy, and text of
itself and of all that it includes. The marks are kept under the user's cache folder.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Clang reports a deprecation inside libstdc++ 12's own stable_sort. The compiler still reports ours.
TIDY = ["clang-tidy-19", "--quiet", "--extra-arg=-Wno-unknown-warning-option",
        "--extra-arg=-Wno-deprecated-declarations"]
ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gnomon" / "tidy"
GROUP_SIZE = 12
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\} // namespace$", re.MULTILINE | re.DOTALL)
DECLARATION = re.compile(
    r"^(?:(?:struct|class|enum class) |[\w\[][^(={\n]*?[ &*](?=\w+(?:\(| =|\{)))(\w+)", re.MULTILINE)


@functools.cache
def file_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@dataclass(frozen=True)
class Unit:
    file: Path
    directory: str
    flags: tuple[str, ...]
    private_names: frozenset[str]
    mark: Path


def read_unit(entry: dict[str, str], tool: str) -> Unit:
    file = Path(entry["directory"], entry["file"])
    command = shlex.split(entry["command"])
    command = command[: command.index("-o")]
    rule = subprocess.run([*command, "-M", file], cwd=entry["directory"], capture_output=True, text=True).stdout
    inputs = [Path(entry["directory"], name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    inputs += [file, *(config for folder in file.parents if (config := folder / ".clang-tidy").exists())]
    # Without the project's own path, so that every checkout shares the marks.
    parts = "\0".join([tool, *TIDY, *command, *map(file_hash, inputs)]).replace(str(ROOT), "")
    names = DECLARATION.findall("".join(UNNAMED_NAMESPACE.findall(file.read_text(encoding="utf-8"))))
    return Unit(file, entry["directory"], tuple(command[1:]), frozenset(names),
                CACHE / hashlib.sha256(parts.encode()).hexdigest())


def fits(unit: Unit, other: Unit) -> bool:
    same_build = (unit.directory, unit.flags) == (other.directory, other.flags)
    return same_build and unit.private_names.isdisjoint(other.private_names)


def grouped(units: list[Unit]) -> list[list[Unit]]:
    groups: list[list[Unit]] = []
    for unit in units:
        group = next((g for g in groups if len(g) < GROUP_SIZE and all(fits(unit, other) for other in g)), None)
        if group is None:
            groups.append([unit])
        else:
            group.append(unit)
    return groups


def lint(group: list[Unit], *options: str) -> subprocess.CompletedProcess[str]:
    # The last file is the one that is named, so the configuration of its folder applies.
    with tempfile.NamedTemporaryFile("w", suffix=".hpp", encoding="utf-8") as others:
        others.writelines(f'#include "{unit.file}"\n' for unit in group[:-1])
        others.flush()
        command = [*TIDY, *options, str(group[-1].file), "--", *group[0].flags, "-include", others.name]
        return subprocess.run(command, cwd=group[0].directory, capture_output=True, text=True)


def faulty_files(group: list[Unit]) -> int:
    # Files that are fine apart can still clash; finding that out with one check is quick.
    if len(group) > 1 and "clang-diagnostic-" in lint(group, "--checks=-*,modernize-use-override").stdout:
        return faulty_files(group[::2]) + faulty_files(group[1::2])
    done = lint(group)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return len(group)
    for unit in group:
        unit.mark.touch()
    return 0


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
        changed = [unit for unit in pool.map(lambda entry: read_unit(entry, tool), entries) if not unit.mark.exists()]
        faulty = sum(pool.map(faulty_files, grouped(changed)))
    print(f"{len(changed) - faulty} clean, {len(entries) - len(changed)} unchanged, {faulty} in groups with a finding")
    return 1 if faulty or not entries else 0


if __name__ == "__main__":
    sys.exit(main())
