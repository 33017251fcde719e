"""One design trained and verified: what was found, why it fell short, and its files."""

import io
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lab.runs.run import DesignFolder
from lab.studies.continuum.control import policy as standalone
from lab.studies.continuum.control.budget import Budget, Curve
from lab.studies.continuum.control.family import Values
from lab.studies.continuum.control.policy import Policy
from lab.studies.continuum.control.rollout import roll_out
from lab.studies.continuum.control.training import FEWEST_ROLLOUTS, Subject, steps, train
from lab.studies.continuum.control.verification import NEEDED, TRIALS, Verification, verify
from lab.studies.continuum.episode import Episode
from lab.studies.continuum.report import film
from lab.studies.continuum.vetting import fault
from lab.studies.continuum.world import World
from lab.validation.findings import Finding

FORMAT = 1  # of controller.json
RETRY_SHARE = 0.25  # of the budget
WAYS = 3  # of failing, that a diagnosis tells
FLAT_OUT, STRAINED = 0.97, 0.3  # of a tendon's full force, for this share of the trial


@dataclass(frozen=True, eq=False)
class Attempt:
    subject: Subject
    values: Values
    rollouts: int
    curve: Curve
    verification: Verification
    earlier: tuple[Verification, ...] = ()  # of a controller that was then dropped

    @classmethod
    def at(
        cls, subject: Subject, budget: Budget, number: int = 0, start: Values | None = None
    ) -> Attempt:
        """A controller that rehearses well and then fails has lived on the step's error. While
        the budget allows, the search is then made once more, with every step four times finer.
        """
        paces, rollouts, checks = steps(subject.world.task), budget.left, list[Verification]()
        for trial_set in (2 * number, 2 * number + 1):
            found = train(subject, budget, start, paces, rollouts)
            policy = subject.family.policy(found.values)
            checks.append(
                verify(subject.world, policy, trial_set, paces.verification, budget.checkpoint)
            )
            paces, rollouts = paces.finer(), min(budget.left, int(RETRY_SHARE * budget.total))
            if checks[-1].verified or not found.rehearsed or rollouts < FEWEST_ROLLOUTS:
                break
        return cls(subject, found.values, budget.used, budget.curve, checks[-1], tuple(checks[:-1]))

    @property
    def world(self) -> World:
        return self.subject.world

    @cached_property
    def policy(self) -> Policy:
        return self.subject.family.policy(self.values)

    @cached_property
    def episode(self) -> Episode:
        """The first held-out trial that went as the verdict did."""
        checked = self.verification
        number = next(each.number for each in checked.trials if each.passed == checked.verified)
        return roll_out([(self.world, self.policy, number)], checked.timestep, exact=True)[0]

    def diagnosis(self) -> list[Finding]:
        checked = self.verification
        if checked.verified:
            return []
        cause = (
            f"after {self.rollouts} rollouts its controller passed {checked.passed} of "
            f"{len(checked.trials)} new trials, where {NEEDED} of {TRIALS} are needed"
        )
        found = [fault("training", "the robot", cause, "Change the body to make the task easier.")]
        found += [fault("training", "the task", way, "") for way in checked.failures[:WAYS]]
        count, forces = self.world.model.ntendon, self.episode.tendon_forces
        assert forces is not None
        shares = (forces >= FLAT_OUT * self.world.model.actuator_gainprm[:count, 0]).mean(axis=0)
        strained = np.array(self.world.command_names[:count])[shares > STRAINED]
        if strained.size:
            cause = f"{', '.join(strained)} pulled at full force for much of a failed trial"
            found.append(fault("weak", "tendons", cause, "Strengthen them, or soften the limb."))
        return found

    def metrics(self) -> dict[str, Any]:
        checked = self.verification
        return {
            "verified": checked.verified,
            "trials_passed": checked.passed,
            "trials": len(checked.trials),
            "failures": checked.failures,
            "verifications": 1 + len(self.earlier),
        }

    def files(self) -> dict[str, str]:
        """What each round keeps."""
        timestep = self.verification.timestep
        trial = {"timestep": timestep, "qvel": self.world.start()[1].qvel.tolist()}
        controller = {"format": FORMAT, "commands": self.world.command_names, "trial": trial}
        controller |= {"parameters": dict(self.values), "policy": self.policy.as_json()}
        parts = {"controller": controller, "curve": asdict(self.curve)}
        parts["verification"] = asdict(self.verification) | {
            "earlier": list(map(asdict, self.earlier))
        }
        return {f"{name}.json": json.dumps(part) + "\n" for name, part in parts.items()}

    def keep(self, folder: DesignFolder) -> None:
        """With these and final.xml, `replay.py` needs nothing of the lab."""
        for name, content in self.files().items():
            folder.write(name, content)
        world, timestep, packed = self.world, self.verification.timestep, io.BytesIO()
        times = timestep * np.arange(round(world.task.duration / timestep))
        np.savez_compressed(packed, force=world.disturbance(world.model, times))
        folder.write("disturbance.npz", packed.getvalue())
        folder.write("replay.py", Path(standalone.__file__).read_bytes())
        folder.keep_picture("film.png", film(world, self.episode))
