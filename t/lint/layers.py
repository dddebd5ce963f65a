"""Checks libcore/ and cmd/ against the architecture that share/doc/architecture.md draws.

usage: layers.py ROOT
"""
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# What each folder may use, beside all that those may use. A folder with no row goes by the row of
# the folder above it.
USES = {
    "base": [],
    "cel": ["base"],
    "model": ["base"],
    "input": ["model"],
    "format": ["input", "cel"],
    "index": ["model"],
    "match/common": ["index"],
    "match/devices": ["index", "cel"],
    "match/gang": ["match/common", "match/devices"],
    "match/nest": ["match/common"],
    "match": ["match/gang", "match/nest"],
    "store": ["base"],
    "ledger": ["store", "index"],
    "ops/group": ["format", "match", "ledger"],
    "ops/policy": ["ops/group"],
    "ops/queue": ["ops/policy"],
    "ops/admit": ["ops/queue"],
    "ops/plan": ["ops/admit"],
    "ops/reconcile": ["ops/queue"],
    "ops/inspect": ["ops/queue"],
    "ops": ["ops/plan", "ops/reconcile", "ops/inspect"],
    "cli": ["ops"],
    "lab": ["cli"],
    "cmd": ["lab"],
}

# What has one owner: the words that give a use away, and the paths that may hold them.
OWNERS = {
    r"<lmdb\.h>": ("store/",),
    r"\bledger_change_group\(": ("ledger/", "ops/group/life.c"),
    r"\bledger_(mark|rollback|keep)\(": ("ledger/", "ops/group/whatif.c"),
    r"\b(chunks_mark|usage_count_\w+)\(": ("index/", "match/", "ledger/", "ops/group/whatif.c"),
    r"reservations_known\)\{0\}|all_made (&=|= false)": ("ops/group/",),
}

MOST_FILES = 40


def row_of(folder: PurePosixPath) -> str | None:
    return next((str(each) for each in (folder, *folder.parents) if str(each) in USES), None)


def may_use(row: str, other: str | None) -> bool:
    return row == other or any(may_use(below, other) for below in USES[row])


def front_header(folder: PurePosixPath) -> PurePosixPath:
    return folder / f"{folder.name}.h"


def faults_of_line(file: PurePosixPath, row: str, line: str) -> Iterator[str]:
    if found := re.match(r'\s*#\s*include "(.*)"', line):
        header = PurePosixPath(found[1])
        if not may_use(row, row_of(header.parent)):
            yield f"{row}/ may not use {header}"
        elif not file.is_relative_to(header.parent) and header != front_header(header.parent):
            yield f"{header} is behind {front_header(header.parent)}"
    for words, owners in OWNERS.items():
        found = re.search(words, line)
        if found and not str(file).startswith(owners) and not re.match(r"\s*/?\* ", line):
            yield f"{found[0]} is for {' and '.join(owners)} alone"


def faults(root: Path) -> Iterator[str]:
    texts = {PurePosixPath(path.relative_to(top)): path.read_text()
             for top, pattern in ((root / "libcore", "**/*.[ch]"), (root, "cmd/*.c"))
             for path in sorted(top.glob(pattern))}
    for file, text in texts.items():
        row = row_of(file.parent)
        if row is None:
            yield f"{file}: its folder has no place in the architecture"
            continue
        for number, line in enumerate(text.splitlines(), 1):
            yield from (f"{file}:{number}: {fault}" for fault in faults_of_line(file, row, line))
    for folder, count in Counter(file.parent for file in texts).items():
        if count > MOST_FILES:
            yield f"{folder}/ has {count} files, over {MOST_FILES}"
        if folder.name != "cmd" and not texts.get(front_header(folder), "").startswith("/*"):
            yield f"{folder}/ needs {front_header(folder)}, opening with its purpose"


if __name__ == "__main__":
    lines = list(faults(Path(sys.argv[1])))
    sys.exit("\n".join(lines) or None)
