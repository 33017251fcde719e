"""Any spec with its limbs longer, thicker or stronger."""

from lab.studies.continuum.builtin.parts import Json, Scale, tidy
from lab.studies.continuum.compiler import read_spec


def resized(spec: str, scale: Scale, most_force: float) -> Json:
    """With a force of 1, each tendon bends its section as far as it did, up to `most_force`."""
    changed = read_spec(spec).model_dump(exclude_defaults=True)
    for limb in changed["limbs"]:
        for part in (*limb["sections"], *limb.get("pads", ()), limb.get("tip", {})):
            for size in part.keys() & {"radius", "width", "thickness"}:
                part[size] *= scale.girth
        for section in limb["sections"]:
            section["length"] *= scale.length
            for tendon in section.get("tendons", ()):
                force = tendon["force"] * scale.force * scale.girth**3 / scale.length
                tendon["force"] = min(force, most_force)
                if "offset" in tendon:
                    tendon["offset"] *= scale.girth
    return dict(tidy(changed))
