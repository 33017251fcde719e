"""Which bodies a finding is about."""

from collections.abc import Iterable
from typing import Any

from lab.robot.model import Robot
from lab.sim.motion import Motion, Poser
from lab.validation.findings import Finding


def faults(subject: object, findings: Iterable[Finding]) -> list[dict[str, Any]]:
    """A place quotes its names. A joint's fault is shown on the link that it carries."""
    parts = list(_parts(subject))

    def bodies(place: str) -> list[int]:
        named = [(kind, body) for kind, name, body in parts if repr(name) in place]
        # A joint and a link may share a name.
        of_its_kind = [body for kind, body in named if place.startswith(kind)]
        return [] if place.startswith("robot ") else of_its_kind or [body for _, body in named]

    return [
        {"severity": f.severity, "text": f"{f.place}: {f.cause}.", "bodies": bodies(f.place)}
        for f in findings
    ]


def _parts(subject: object) -> Iterable[tuple[str, str, int]]:
    """Each part's kind, name and body."""
    if isinstance(subject, Robot):
        numbers = {link.name: number for number, link in enumerate(subject.links)}
        yield from (("link", name, number) for name, number in numbers.items())
        yield from (("joint", joint.name, numbers[joint.child]) for joint in subject.joints)
    elif isinstance(subject, Motion):
        model = subject.model
        tendons = enumerate(Poser(subject).stretches, model.nbody)
        for kind, part, body in (
            *(("body", model.body(i), i) for i in range(model.nbody)),
            *(("joint", model.joint(i), model.jnt_bodyid[i]) for i in range(model.njnt)),
            *(("tendon", model.tendon(tendon), i) for i, (tendon, _) in tendons),
        ):  # in a scene, the names of a robot's parts have gained a prefix
            for name in {part.name, part.name.split("/", 1)[-1]}:
                yield kind, name, int(body)
