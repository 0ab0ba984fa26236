"""What a bot or a build may use, and how to tell that it ended for reaching a cap.

Memory is the pages that a bot's processes have written to, its shared mappings at full size, and
its temporary files. Address space that is only reserved, as by Node and Java, does not count.

A fault is put down to a cap only on the keeper's own measurement, a real SIGXFSZ, or an error from
the SDK that can mean nothing else. What a bot prints, and its exit status, never decide it.
"""

import re
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from arena.launch.sandbox import keeper
from arena.model import FaultKind, Limits, Reason, reasons

_COMPILERS_ERROR = re.compile(r"[^\s:]+:[\d:]+ (fatal )?error: ")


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
    def of_bot(cls, limits: Limits) -> Self:
        return cls(limits.memory, bool(limits.sandbox))

    @classmethod
    def of_build(cls, limits: Limits) -> Self:
        """A compiler needs more than what it makes."""
        return cls(max(limits.memory, 2 << 30), bool(limits.sandbox), 512, 1 << 30, 1 << 30, 8192)

    def reached(self, report: Sequence[str]) -> Reason[FaultKind] | None:
        """The cap that a keeper's `report` names. Only its measurements count."""
        caps = {
            keeper.MEMORY: reasons.MEMORY_CAP(cap=self.memory),
            keeper.TASKS: reasons.TASKS_CAP(cap=self.tasks),
            keeper.SPACE: reasons.SPACE_CAP(cap=self.space),
        }
        return next((caps[line] for line in report if line in caps), None)

    def why_ended(self, status: int, report: Sequence[str], output: str) -> Reason[FaultKind]:
        """What a command printed is quoted, and decides nothing."""
        if cap := self.reached(report):
            return cap
        number = -status if status < 0 else status - 128 if keeper.SIGNALLED in report else 0
        if number in tuple(signal.Signals):
            name = signal.Signals(number).name
            if self.sandbox and name == "SIGXFSZ":
                return reasons.FILE_CAP(cap=self.file_size)
            return reasons.KILLED(signal=name, meaning=signal.strsignal(number))
        if lines := output.strip().splitlines():
            # A compiler's first error is the cause, and its last line only a note or a count.
            errors = [line for line in lines if _COMPILERS_ERROR.match(line)]
            return reasons.EXITED_SAYING(
                status=status, last_line=errors[0] if errors else lines[-1]
            )
        return reasons.EXITED(status=status)
