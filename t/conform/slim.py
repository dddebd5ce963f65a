#!/usr/bin/env python3
"""Ask the questions of recorded Kubernetes cases of the whole snapshot and of the slim one.

A case is a folder with cluster.json.gz, and with probes.ndjson or case.json. The answers, and the
states that the two snapshots make, must be the same byte for byte. RM_BIN has the commands.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

BIN = Path(os.environ.get("RM_BIN", "build/bin")).resolve()
NOW = "1800000000"
ANSWERED = (0, 1, 4)


def run(state: Path, name: str, *arguments: str | Path, stdin: str = "") -> tuple[int, str]:
    argv = [BIN / name, "-s", state, "--now", NOW, *arguments]
    done = subprocess.run(argv, input=stdin, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True, timeout=60)
    return done.returncode, done.stdout


def answers(case: Path, snapshot: Path, state: Path) -> Iterator[tuple[str, tuple[int, str]]]:
    yield "rm-load", run(state, "rm-load", snapshot)
    yield "the state", run(state, "rm-state", "dump")
    if (case / "probes.ndjson").exists():
        for probe in map(json.loads, (case / "probes.ndjson").read_text().splitlines()):
            yield probe["name"], run(state, "rm-grpcheck", "--additional", "--candidates",
                                     "--copies", stdin=json.dumps(probe["manifest"]))
        return
    facts = json.loads((case / "case.json").read_text())
    cluster = ["--cluster", str(snapshot), "--assume", "snapshot"]
    if facts["action"] == "drain":
        yield "drain", run(state, "rm-plan", *cluster, "drain", *facts["nodes"])
        return
    preempt = ["--preempt"] if facts["family"] == "preempt" else []
    yield "check", run(state, "rm-grpcheck", *cluster, "-n", facts["namespace"], "--together",
                       "--explain", *preempt, case / "manifests.json")


def compare(case: Path, folder: Path) -> Iterator[str | None]:
    whole, slim = case / "cluster.json.gz", folder / "slim.json"
    slim.write_text(run(folder / "none", "rm-slim", whole)[1])
    pairs = zip(answers(case, whole, folder / "whole"), answers(case, slim, folder / "slim"))
    try:
        for (question, want), (_, got) in pairs:
            if want[0] not in ANSWERED:
                yield f"{question}: exit {want[0]} from the whole snapshot"
            else:
                yield None if got == want else f"{question}: differs"
    except FileNotFoundError as missing:
        yield f"there is no {missing.filename}"


def main() -> int:
    same = other = 0
    for case in filter(Path.is_dir, map(Path, sys.argv[1:])):
        with tempfile.TemporaryDirectory() as folder:
            for problem in compare(case, Path(folder)):
                same += problem is None
                other += problem is not None
                if problem:
                    print(f"{case.name} {problem}")
    print(f"slim snapshots: {same} the same, {other} not")
    return 0 if same and not other else 1


if __name__ == "__main__":
    sys.exit(main())
