"""Xacro in, through ROS's own library.

Xacro is a program: it evaluates Python, and keeps its state in globals. So it runs in a child
process with a time limit, and only ever on a file whose name ends in .xacro.
"""

import contextlib
import json
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lab.errors import ParameterError, RobotError, suggest
from lab.robot.finder import Finder
from lab.robot.xml_tree import decode_xml, parse_xml, require_small, without_declaration

TIME_LIMIT_S = 20.0
MAX_MEMORY = 2 * 2**30


def expand_xacro(path: Path, finder: Finder, arguments: Mapping[str, object]) -> str:
    """The URDF text of a xacro file."""
    request = {
        "path": str(path.resolve()),
        "packages": list(map(str, finder.packages)),
        "arguments": {name: str(value) for name, value in arguments.items()},
    }
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=TIME_LIMIT_S,
        )
    except subprocess.TimeoutExpired:
        cause = f"it was still expanding after {TIME_LIMIT_S:g} s"
        raise RobotError("xacro", cause, "Look for a macro that never ends.") from None
    if child.returncode:
        cause = f"it stopped with code {child.returncode} ({child.stderr[-300:]!r})"
        raise RobotError("xacro", cause, "Look for a macro that never ends.")
    answer = json.loads(child.stdout)
    if "fault" in answer:
        raise RobotError(*answer["fault"])
    for name in arguments.keys() - answer["arguments"]:
        hint = suggest(name, answer["arguments"])
        raise ParameterError(f"{path.name} has no xacro argument {name!r}. {hint}")
    return str(answer["urdf"])


def _expand(path: str, packages: list[str], arguments: dict[str, str]) -> dict[str, Any]:
    import xacro
    from xacro import substitution_args

    finder, parse = Finder(Path(path).parent, packages), xacro.parse
    known: set[str] = set()  # the arguments that its files declare or use

    def find(package: str) -> str:
        if not (places := finder.package(package)):
            raise LookupError(f"the package {package!r} was not found: add it with --packages")
        return str(places[0])

    def parse_within_limits(_: None, filename: str) -> Any:
        if not Path(filename).is_file():
            return parse(None, filename)  # xacro knows whether an include is optional
        require_small(Path(filename).stat().st_size)
        text = decode_xml(Path(filename).read_bytes())
        known.update(node.get("name", "") for node in parse_xml(text).iter("xacro:arg"))
        known.update(re.findall(r"""\barg[ ('"]+([^)'"\s]+)""", text.replace("xacro:arg", "")))
        return parse(without_declaration(text))

    # The library has no setting for either: it expects ROS's package index, and expands entities.
    substitution_args._eval_find = substitution_args._eval_dict["find"] = find
    xacro.parse = parse_within_limits
    try:
        urdf = xacro.process_file(path, mappings=arguments).toprettyxml(indent="  ")
        require_small(len(urdf))
    except Exception as error:  # noqa: BLE001 (an expression may raise anything)
        place = f"xacro in {Path(xacro.filestack[-1] if xacro.filestack else path).name}"
        if isinstance(error, RobotError):
            return {"fault": [f"{place}, {error.place}", error.cause, error.remedy]}
        cause = re.sub(r"<class '\w+'>: ", "", " ".join(str(error).split()))[:400] or repr(error)
        return {"fault": [place, cause, "Mend that, or set its arguments with --arg NAME=VALUE."]}
    return {"urdf": urdf, "arguments": sorted(known)}


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    sys.setrecursionlimit(10_000)  # recursion is the only loop that xacro has
    with contextlib.redirect_stdout(sys.stderr):
        result = _expand(**json.load(sys.stdin))
    json.dump(result, sys.stdout)
