"""Run the commands that the given Markdown files show.

In a fenced block, a command is a line that starts with `$ `, or in an `sh` block any line. Those that call
gnomon run in a scratch copy of the project's root, in order, with the other lines of their block; a
`cat > FILE <<END` counts as one command. Each must end with a verdict: status 0, 1 or 3, or the one that a
`# exit N` comment gives. The lines shown after a `$ ` command must appear in its output, in order; `...` stands
for anything, and so does a measured time. A block after `<!-- not run: REASON -->` is skipped.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^(<!-- not run: .*? -->\n+)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
CALLS_GNOMON = re.compile(r"(^|[\s|(/])gnomon\s|^(cat|sed|printf) .*>")
MEASURED_TIME = re.compile(r"\(\d+\.\d\d s\)|\b\d+\.\d{3} s\b|\"seconds\": [-+.\de]+")


@dataclass
class Command:
    text: str
    shown: list[str] = field(default_factory=list)

    def is_open(self) -> bool:
        here_document = re.search(r"<<\s*'?(\w+)", self.text)
        return self.text.endswith("\\") or bool(here_document and not self.text.endswith("\n" + here_document[1]))


def commands_of(language: str, block: str) -> list[Command]:
    bare = language in ("sh", "bash", "shell") and not re.search(r"^\$ ", block, re.MULTILINE)
    commands: list[Command] = []
    for line in block.splitlines():
        if commands and commands[-1].is_open():
            commands[-1].text += "\n" + line
        elif line.startswith("$ ") or (bare and line.strip() and not line.startswith("#")):
            commands.append(Command(line.removeprefix("$ ")))
        elif commands and not bare:
            commands[-1].shown.append(line)
    return commands if any(CALLS_GNOMON.search(command.text) for command in commands) else []


def missing_line(shown: list[str], output: str) -> str | None:
    lines = iter(output.splitlines())
    for line in filter(str.strip, shown):
        pieces = MEASURED_TIME.sub("...", line.strip()).split("...")
        pattern = re.compile(".*".join(map(re.escape, pieces)))
        if any(pieces) and not any(pattern.fullmatch(candidate.strip()) for candidate in lines):
            return line
    return None


def complaint(command: Command, folder: Path) -> str | None:
    environment = {**os.environ, "PATH": f"{ROOT / 'build/release'}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", command.text], cwd=folder, env=environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)
    stated = re.search(r"# exit (\d+)", command.text)
    verdicts = (0, 1, 3) if "gnomon" in command.text else (0,)
    if done.returncode not in ((int(stated[1]),) if stated else verdicts):
        return f"ended with status {done.returncode}:\n{done.stdout}"
    line = missing_line(command.shown, done.stdout)
    return None if line is None else f"did not print\n{line}\nbut\n{done.stdout}"


def check(page: Path) -> Iterator[str | None]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for entry in ROOT.iterdir():
            if entry.name == "examples":
                shutil.copytree(entry, folder / entry.name)
            elif entry.is_dir():
                (folder / entry.name).symlink_to(entry)
        for skipped, language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
            for command in [] if skipped else commands_of(language, block):
                problem = complaint(command, folder)
                yield problem and f"{page}: `{command.text}` {problem}"


def main() -> int:
    outcomes = [outcome for page in sys.argv[1:] for outcome in check(Path(page))]
    problems = [outcome for outcome in outcomes if outcome]
    print(*problems, f"{len(outcomes)} commands run, {len(problems)} wrong", sep="\n")
    return 1 if problems or not outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
