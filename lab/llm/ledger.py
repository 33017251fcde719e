"""The spending cap. Each call reserves its worst case first, so that no mix of threads and
processes can pass the cap together."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lab.files import append_line, read_lines
from lab.runs.run import Paused


class OverBudget(Paused):
    status = "over_budget"


@dataclass(frozen=True)
class Charge:
    """Dollars, and the tokens that are capped instead where a price is unknown."""

    usd: float = 0.0
    tokens: int = 0


@dataclass(frozen=True)
class Ledger:
    """A log of reservations and settlements. One that is never settled counts in full."""

    path: Path
    cap: Charge
    owner: str = ""  # the run, since the runs of a sweep share one ledger

    @contextmanager
    def reserve(self, worst: Charge) -> Iterator[str]:
        """Wait for room under the cap, while calls in flight may yet free some."""
        call = uuid.uuid4().hex
        with self._in_flight(call):
            try:
                while not self._try_reserve(call, worst):
                    time.sleep(0.05)
                yield call
            finally:
                Path(self._in_flight(call).lock_file).unlink(missing_ok=True)

    def settle(self, call: str, actual: Charge) -> None:
        with self._lock():
            self._append(call, actual, settled=True)

    def unsettled(self) -> dict[str, Charge]:
        """Calls in flight, and those that broke off and may have been billed."""
        entries = self._entries().items()
        return {
            call: Charge(e["usd"], e["tokens"])
            for call, e in entries
            if not e["settled"] and e.get("run", "") in ("", self.owner)
        }

    def _try_reserve(self, call: str, worst: Charge) -> bool:
        with self._lock():
            entries = self._entries()
            if self._fits(list(entries.values()), worst):
                self._append(call, worst, settled=False)
                return True
            final = [e for each, e in entries.items() if e["settled"] or not self._is_live(each)]
            if self._fits(final, worst):
                return False
        usd, tokens = (sum(entry[name] for entry in final) for name in ("usd", "tokens"))
        if tokens + worst.tokens > self.cap.tokens:
            reason = f"{tokens:,} tokens are used and the next call may take {worst.tokens:,}"
            raise OverBudget(f"{reason}, which passes max_tokens ({self.cap.tokens:,}).")
        price = "has no known price" if worst.tokens else f"may cost ${worst.usd:.4g}"
        reason = f"${usd:.4g} is spent or unconfirmed and the next call {price}"
        raise OverBudget(f"{reason}, which passes max_cost_usd (${self.cap.usd:g}).")

    def _fits(self, entries: list[dict[str, Any]], worst: Charge) -> bool:
        usd = worst.usd + sum(entry["usd"] for entry in entries)
        tokens = worst.tokens + sum(entry["tokens"] for entry in entries)
        # A call of unknown price needs some money left, at the least.
        affordable = usd < self.cap.usd if worst.tokens else usd <= self.cap.usd
        return bool(affordable and tokens <= self.cap.tokens)

    def _entries(self) -> dict[str, dict[str, Any]]:
        return {entry["call"]: entry for entry in read_lines(self.path)}

    def _append(self, call: str, charge: Charge, settled: bool) -> None:
        append_line(
            self.path,
            {
                "call": call,
                "usd": charge.usd,
                "tokens": charge.tokens,
                "settled": settled,
                "run": self.owner,
            },
        )

    def _lock(self) -> FileLock:
        return FileLock(self.path.with_name(".ledger.lock"))

    def _in_flight(self, call: str) -> FileLock:
        """Held while the call lasts. The system frees it if the process dies."""
        return FileLock(self.path.with_name(f".call-{call}.lock"), timeout=0)

    def _is_live(self, call: str) -> bool:
        lock = self._in_flight(call)
        if not Path(lock.lock_file).exists():
            return False
        try:
            with lock:
                return False
        except Timeout:
            return True
