"""Which parts a sentence asks for, and how many of each."""

from lab.studies.rigid.builtin.reader import NEGATIONS, Reader
from lab.studies.rigid.builtin.request import ROBOT, NotUnderstood, Request
from lab.studies.rigid.builtin.words import Token

_USUAL = {"leg": 4, "wheel": 4, "arm": 1, "segment": 8, "finger": 2, "head": 1, "tail": 1}


class CountReader(Reader):
    def __init__(self, tokens: list[Token], request: Request) -> None:
        super().__init__(tokens, request)
        self.groups: dict[str, tuple[str, ...]] = {}  # the words that set a counted group apart
        self.unsure: set[str] = set()
        self.joint_counts: list[tuple[int, int]] = []  # the place of the word, and the count

    def read(self) -> None:
        self._negations()
        for index in reversed(range(len(self.tokens))):  # "6-joint" first in "two 6-joint arms"
            if self.tokens[index].counts:
                self._count(index)
        self._nouns()
        self._joints()
        self.request.certain -= self.unsure

    def _negations(self) -> None:
        for index, token in enumerate(self.tokens):
            if token.text in NEGATIONS or (token.text in ("or", "nor") and self.at(index - 1).used):
                for after, word in self.phrase(index):
                    if (part := word.meaning("parts")) in (*_USUAL, "gripper"):
                        self.request.counts["finger" if part == "gripper" else part] = 0
                        self.use(index, after)
                        break

    def _count(self, index: int) -> None:
        value = self.tokens[index].value or 0
        nouns = [(i, word) for i, word in self.phrase(index) if word.meaning("parts")]
        if not (free := [(i, word) for i, word in nouns if not word.used]):
            if self.at(index - 1).text not in (":", "=") or not self.at(index - 2).meaning("parts"):
                return
            free = [(index - 2, self.at(index - 2))]  # "legs: 6"
        place, noun = free[0]
        part = noun.meaning("parts")
        if part not in (*_USUAL, "joint") or (part in ("head", "tail") and value > 1):
            return
        if value != int(value) or value < 0:
            raise NotUnderstood(f"cannot build {value:g} {part}s")
        self.use(index, place)
        if part == "joint":
            self.joint_counts.append((place, int(value)))
            return
        following = [self.at(place + ahead).text for ahead in (1, 2, 3)]
        if "side" in following and {"each", "per", "either"} & set(following):
            value *= 2
            self.use(*range(place, place + 2 + following.index("side")))
        # "2 big wheels and 2 small wheels" add up; "4-legged, with 4 long legs" repeats itself.
        qualifiers = tuple(word.text for word in self.tokens[index + 1 : place] if not word.used)
        other = self.groups.setdefault(part, qualifiers)
        known = self.request.count(part) if qualifiers and other and other != qualifiers else 0
        self.request.counts[part] = int(value) + known
        self.request.certain |= {part} & {"leg", "wheel"}
        # "2 steered wheels" and "one wheel on each leg" may not be the whole count.
        special = any(map(self.is_unknown, range(index + 1, place)))
        if special or ({"each", "per", "every"} & set(following) and "side" not in following):
            self.unsure.add(part)

    def _nouns(self) -> None:
        request, counts = self.request, self.request.counts
        named = []
        for token in self.tokens:
            part = token.meaning("parts")
            if part in (*_USUAL, "gripper", "body") and not token.used:
                token.used = True
                named.append(("finger" if part == "gripper" else part, token))
        moves = [part for part in ("leg", "wheel") if counts.get(part)]
        for token in self.tokens:
            if kind := token.meaning("kinds"):
                token.used = True
                request.name = token.text if request.name == ROBOT else request.name
                if token.meaning("counted") is not None and not moves:
                    request.certain.add("leg")
                request.posture = request.posture or kind.get("posture", "")
                for part, count in kind.items():
                    # A "six-legged rover" has no wheels.
                    if part != "posture" and not (
                        part == "wheel" and self._has("leg", moves, named)
                    ):
                        counts.setdefault(part, count)
        for part, token in named:
            usual = {"wheel": min(8, request.count("leg")), "arm": 2 * token.text.endswith("s")}
            if part == "finger" and token.text.startswith(("hand", "claw")):
                usual[part] = 3
            if part != "body" and (part != "segment" or not request.count("arm")):
                counts.setdefault(part, usual.get(part) or _USUAL[part])
        if request.count("segment") and request.count("arm") and not self._mentions("segment"):
            request.joints.setdefault("arm", counts.pop("segment"))  # "a 3-link arm"
        for token in sorted(self.tokens, key=lambda token: token.text != "differential"):
            for part, count in (token.meaning("hints") or {}).items():
                if not request.mobile:
                    counts.setdefault(part, count)
                token.used = token.used or bool(request.count(part))

    @staticmethod
    def _has(part: str, counted: list[str], named: list[tuple[str, Token]]) -> bool:
        return part in counted or any(each == part for each, _ in named)

    def _mentions(self, part: str) -> bool:
        """Whether a word for a whole robot implies the part."""
        return any(part in (token.meaning("kinds") or {}) for token in self.tokens)

    def _joints(self) -> None:
        request = self.request
        for place, count in self.joint_counts:
            if self.is_unknown(place + 1) and not self.described(place):  # "a 2-joint neck"
                self.tokens[place].used = self.tokens[place - 1].used = False
                continue
            ahead = [self.at(place + step) for step in (1, 2, 3)]
            ahead = [word for word in ahead if ahead[0].text not in ("and", "with", ",")]
            nearby = [*ahead, *reversed(self.tokens[:place])]
            noun = next((w for w in nearby if w.meaning("parts") in ("leg", "arm")), Token(""))
            part = noun.meaning("parts") or next(
                (part for part in ("segment", "leg", "arm") if request.count(part)), "arm"
            )
            around = {self.at(place + step).text for step in range(-5, 3)}
            each = noun in ahead or around & {"each", "per"}
            if part == "segment":
                request.counts[part] = count + 1
            elif part == "leg" and not each and count >= request.count(part) > 0:
                if count % request.count(part) or request.count("arm"):  # no telling whose they are
                    self.tokens[place].used = self.tokens[place - 1].used = False
                    continue
                request.joints[part] = count // request.count(part)  # "a 12-dof quadruped"
            else:
                request.joints[part] = count
                request.certain |= {part} if part == "arm" and noun in ahead else set()
                request.counts.setdefault(part, 1)
