"""Read a sentence into a Request. A word that changes nothing is reported as ignored."""

from lab.studies.rigid.builtin.counting import CountReader
from lab.studies.rigid.builtin.measuring import MeasureReader
from lab.studies.rigid.builtin.reader import BREAKS, LINKS
from lab.studies.rigid.builtin.request import LIMITS, NotUnderstood, Request
from lab.studies.rigid.builtin.words import tokenize, vocabulary


def read_sentence(sentence: str, within_limits: bool = True) -> Request:
    """With `within_limits`, it refuses what the builtin designer cannot build."""
    tokens, request = tokenize(sentence), Request()
    CountReader(tokens, request).read()
    if within_limits:
        _check_counts(request)
    MeasureReader(tokens, request).read()
    harmless = BREAKS | LINKS | set(vocabulary()["filler"])
    request.ignored = [each.text for each in tokens if not each.used and each.text not in harmless]
    return request


def _check_counts(request: Request) -> None:
    if not any(request.count(part) for part in LIMITS):
        raise NotUnderstood("finds no robot in the sentence")
    leg_joints = (3, 6) if request.count("leg") == 2 else (1, 3)
    stated = [(n, f"{part}s", LIMITS[part]) for part in LIMITS if (n := request.count(part))]
    for part, count in request.joints.items():
        stated.append((count, f"joints in each {part}", (1, 7) if part == "arm" else leg_joints))
    for count, what, (least, most) in stated:
        if not least <= count <= most:
            raise NotUnderstood(f"makes {least} to {most} {what}, not {count}")
