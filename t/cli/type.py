"""Types a line, a tab and a return into a real shell on a terminal of its own.

usage: type.py SHELL COMPLETIONS LINE
Prints the arguments that the command would then get, each in brackets.
"""

import os
import pty
import signal
import sys
from pathlib import Path

# How to start each shell, and load the completions from $COMPLETIONS.
SHELLS = {
    "bash": (["--norc"], 'source "$COMPLETIONS/bash/resmatch"'),
    "zsh": (["-f"], 'bindkey -e; fpath+=("$COMPLETIONS/zsh"); autoload compinit; compinit -uD'),
    "fish": (["--no-config"], 'source "$COMPLETIONS/fish/resmatch.fish"'),
}
TAB, HOME, END = "\t", "\x01", "\x05"


def read_until(terminal: int, mark: bytes | None) -> None:
    seen = b""
    while mark is None or mark not in seen:
        try:
            seen += os.read(terminal, 4096)
        except OSError:  # the shell has gone
            return


def main(shell: str, completions: str, line: str) -> None:
    flags, setup = SHELLS[shell]
    result = Path("typed")
    result.unlink(missing_ok=True)
    child, terminal = pty.fork()
    if child == 0:
        os.environ.update(COMPLETIONS=completions, HOME=os.getcwd(), TERM="dumb")
        os.execvp(shell, [shell, *flags, "-i"])
    signal.alarm(60)
    os.write(terminal, f"{setup}; printf 'is %s\\n' loaded\r".encode())
    read_until(terminal, b"is loaded")
    # Once completed, the line is made the arguments of a printf.
    os.write(terminal, f"{line}{TAB}{HOME}printf '[%s]' {END} >{result}; exit\r".encode())
    read_until(terminal, None)
    os.waitpid(child, 0)
    print(result.read_text().partition("]")[2])


if __name__ == "__main__":
    main(*sys.argv[1:])
