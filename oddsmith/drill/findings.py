"""What a drill checked, and each fault that it found."""

from collections import Counter
from dataclasses import dataclass, field

from persistence.operations.audit.report import Report


@dataclass
class Verdict:
    checked: Counter[str] = field(default_factory=Counter)
    exercised: Counter[str] = field(default_factory=Counter)  # How often a risk rule was used.
    faults: list[str] = field(default_factory=list)
    audit: Report | None = None

    @property
    def passed(self) -> bool:
        return not self.faults and self.audit is not None and not self.audit.faults

    def expect(self, what: str, holds: bool, fault: str) -> None:
        self.checked[what] += 1
        if not holds:
            self.faults.append(fault)
