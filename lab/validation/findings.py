"""What a check returns."""

from dataclasses import dataclass
from typing import Literal

from lab.errors import RobotError

Severity = Literal["error", "warning"]
_SHOWN = 30


@dataclass(frozen=True)
class Finding:
    """An error is physically impossible or unusable. A warning may be meant, or limits a check."""

    severity: Severity
    check: str
    place: str
    cause: str
    remedy: str

    @classmethod
    def of(cls, fault: RobotError, check: str, severity: Severity = "error") -> Finding:
        return cls(severity, check, fault.place, fault.cause, fault.remedy)

    def __str__(self) -> str:
        return f"{self.severity}: {self.place}: {self.cause}. {self.remedy}"


class Findings(tuple[Finding, ...]):
    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self if finding.severity == "warning"]

    @property
    def ok(self) -> bool:
        return not self.errors

    def report(self, title: str) -> str:
        """For a terminal. Findings that share a remedy are told together."""
        groups: dict[tuple[str, str, str], list[Finding]] = {}
        for finding in self:
            groups.setdefault((finding.severity, finding.check, finding.remedy), []).append(finding)
        lines = [f"{title}: errors: {len(self.errors)}, warnings: {len(self.warnings)}"]
        for (severity, _, remedy), group in groups.items():
            lines += [f"  {severity}: {each.place}: {each.cause}." for each in group[:_SHOWN]]
            if rest := group[_SHOWN:]:
                lines.append(f"  and {len(rest)} more like these, which --json lists.")
            lines.append(f"    → {remedy}")
        return "\n".join(lines)

    def __str__(self) -> str:
        return "\n".join(map(str, self)) or "No findings."
