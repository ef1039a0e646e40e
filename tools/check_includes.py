"""Fail if a file of src/ includes a folder that its own does not USE, directly or through another."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def declared_uses(folder: Path) -> set[str]:
    lists = (folder / "CMakeLists.txt").read_text(encoding="utf-8")
    found = re.search(r"gnomon_(?:folder|module)\([^)]*?\bUSES\b(.*?)(?:\bLINKS\b|\))", lists, re.DOTALL)
    return set(found[1].split()) if found else set()


def reachable(name: str, uses: dict[str, set[str]]) -> set[str]:
    seen, waiting = {name}, [name]
    while waiting:
        new = uses.get(waiting.pop(), set()) - seen
        seen |= new
        waiting += new
    return seen


def violations(source: Path) -> Iterator[str]:
    uses = {folder.name: declared_uses(folder) for folder in sorted(source.iterdir()) if folder.is_dir()}
    for name in uses:
        allowed = reachable(name, uses)
        if any(name in reachable(used, uses) for used in uses[name]):
            yield f"{source / name}: uses a folder that uses it"
        for file in sorted((source / name).rglob("*.[ch]pp")):
            for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
                found = re.match(r'\s*#\s*include\s*["<]([^/">]+)/', line)
                if found and (found[1] in uses or found[1] == "..") and found[1] not in allowed:
                    yield f"{file}:{number}: {name} does not use {found[1]}"


def main() -> int:
    found = list(violations(Path(sys.argv[1] if len(sys.argv) > 1 else "src")))
    print("\n".join(found) or "every include follows its folder's USES")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
