"""What a bot or a build may use, and how to tell that it ended for reaching a cap."""

from __future__ import annotations

import signal
from dataclasses import dataclass

from arena.launch.sandbox import keeper
from arena.model.games import Cause, FaultKind, Limits
from arena.quantities import size
from arena.text import one_line

# A refused request ends a program in its own words. These are from libc, Python, the JVM, node,
# Go, Rust and C++.
_FILE_SIZE = "file size"
_LAST_WORDS = {
    keeper.TASKS: (
        "Resource temporarily unavailable",
        "can't start new thread",
        "unable to create native thread",
        "failed to create new OS thread",
        "Cannot fork",
        "EAGAIN",
    ),
    keeper.SPACE: ("No space left on device", "no space left on device"),
    _FILE_SIZE: ("File too large", "file too large", "File size limit exceeded"),
    keeper.MEMORY: ("MemoryError", "out of memory", "memory allocation of", "std::bad_alloc"),
}


@dataclass(frozen=True)
class Caps:
    """Sizes are in bytes. `space` is for each temporary folder. Only `memory` needs no sandbox."""

    memory: int
    sandbox: bool
    tasks: int = 128
    space: int = 64 << 20
    file_size: int = 64 << 20
    open_files: int = 1024

    @classmethod
    def of_bot(cls, limits: Limits) -> Caps:
        return cls(limits.memory, limits.sandbox)

    @classmethod
    def of_build(cls, limits: Limits) -> Caps:
        """A compiler needs more than what it makes."""
        return cls(max(limits.memory, 2 << 30), limits.sandbox, 512, 1 << 30, 1 << 30, 8192)

    def reached(self, cap: str) -> str:
        """In words that follow the bot's name."""
        return {
            keeper.MEMORY: f"reached its cap of {size(self.memory)} of memory "
            "(--memory allows more)",
            keeper.TASKS: f"reached the sandbox's cap of {self.tasks} processes and threads",
            keeper.SPACE: f"reached the sandbox's cap of {size(self.space)} of temporary files",
            _FILE_SIZE: f"reached the sandbox's cap of {size(self.file_size)} for one file",
        }[cap]

    def cause(self, status: int, report: str, output: str) -> Cause:
        """Why a command ended, from its `status`, its keeper's `report` and its last `output`."""
        number = status - 128 if status > 128 else -status
        killer = signal.Signals(number) if number in tuple(signal.Signals) else None
        cap = next((line for line in report.splitlines() if line in _LAST_WORDS), None)
        if self.sandbox and killer and killer.name == "SIGXFSZ":
            cap = cap or _FILE_SIZE
        if cap := cap or (self._in_last_words(output) if status else None):
            return Cause(FaultKind.RESOURCE, self.reached(cap), output)
        if killer:
            message = f"was killed by {killer.name} ({signal.strsignal(killer)})"
        else:
            message = f"exited with status {status}"
            if lines := output.strip().splitlines():
                message += f": {one_line(lines[-1], 300)}"
        return Cause(FaultKind.CRASH, message, output)

    def _in_last_words(self, output: str) -> str | None:
        for cap in _LAST_WORDS if self.sandbox else [keeper.MEMORY]:
            if any(words in output[-2000:] for words in _LAST_WORDS[cap]):
                return cap
        return None
