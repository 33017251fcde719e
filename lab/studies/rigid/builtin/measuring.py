"""The sizes, masses and looks that a sentence gives its parts, once they are counted."""

from lab.studies.rigid.builtin.reader import LINKS, NEGATIONS, Reader
from lab.studies.rigid.builtin.request import ROBOT, NotUnderstood

# The dimensions that each part can be given. The first is meant where none is named.
_SIZES = {
    ROBOT: ("length", "width", "height"),
    "body": ("length", "width", "height"),
    "leg": ("length",),
    "wheel": ("diameter", "width"),
    "arm": ("reach",),
    "segment": ("length", "diameter"),
    "finger": ("length",),
    "tail": ("length",),
}
_SYNONYMS = {
    ("leg", "height"): "length",
    ("wheel", "height"): "diameter",
    ("arm", "length"): "reach",
    ("segment", "width"): "diameter",
    (ROBOT, "diameter"): "width",
    ("body", "diameter"): "width",
}


class MeasureReader(Reader):
    def read(self) -> None:
        for index, token in enumerate(self.tokens):
            if token.unit and not token.used:
                self._quantity(index)
        for index, token in enumerate(self.tokens):
            if not token.used:
                self._adjective(index)

    def _quantity(self, index: int) -> None:
        token, request = self.tokens[index], self.request
        assert token.value is not None
        least, most = (0.001, 20) if token.unit == "m" else (0.001, 50_000)
        if not least <= token.value <= most:
            raise NotUnderstood(f"works from {least} to {most} {token.unit}, not at {token.text}")
        if self.at(index + 1).text in ("x", "by") and self.at(index + 2).unit == token.unit == "m":
            return self._extents(index)
        if self.at(index + 1).text in ("s", "per"):  # a speed
            return None
        place, dimension = self._dimension(index)
        first, last = min(index, place), max(index, place)
        part = self.described(last) or self._owner(first, token.unit)
        if (
            not part
            and dimension != "payload"
            and self._is_about_something_else(first, last, index)
        ):
            return None
        part = part or ROBOT
        if dimension == "payload":
            request.payload = token.value
        elif token.unit == "kg":
            alone = not request.mobile and part in ("arm", "finger") and request.count("arm") < 2
            if (whose := ROBOT if alone else part) in request.masses:
                return None
            request.masses[whose] = token.value
        elif not self._size(part, dimension, token.value):
            return None
        elif part == ROBOT and (part, dimension) in request.sizes:
            request.certain.add((part, dimension))
        return self.use(index, place)

    def _is_about_something_else(self, first: int, last: int, index: int) -> bool:
        """As in "climbs 20 cm stairs", "track width 20 cm" and "opens to 85 mm"."""
        if any(self.at(last + step).text in ("robot", "bot") for step in (1, 2, 3)):
            return False
        before = first - 1 - (self.at(first - 1).text in ("to", "of", ":", "="))
        bare = first == last
        if self.at(first - 1).text == "and" and self.at(first - 2).unit and bare:
            return not self.at(first - 2).used
        named_before = first < index and self.at(index).unit == "m"
        return (self.is_unknown(last + 1) and first == index) or (
            self.is_unknown(before) and (bare or named_before)
        )

    def _extents(self, index: int) -> None:
        last = index + 4 if self.at(index + 3).text in ("x", "by") else index + 2
        part = "body" if "body" in (self.described(last), self._owner(index, "m")) else ROBOT
        for place, dimension in zip(range(index, last + 1, 2), _SIZES[part], strict=False):
            if self.at(place).unit == "m" and self._size(
                part, dimension, self.at(place).value or 0
            ):
                self.use(place, min(place + 1, last))

    def _dimension(self, index: int) -> tuple[int, str]:
        """The word that says what a quantity measures: just after it, or a little before."""
        after = index + 1 + (self.at(index + 1).text in ("in", "of"))
        # In "length 60 cm width 30 cm", each word belongs to the quantity after it.
        leads = self.at(index - 1).meaning("dimensions") and not self.at(index - 1).used
        onward = self.at(after + 1).text in ("of", ":", "=") or (leads and self.at(after + 1).unit)
        places = [] if onward else [after]
        for before in range(index - 1, index - 5, -1):
            if (
                self.at(before).used
                or self.at(before).unit
                or self.at(before).text in (",", "and", ".")
            ):
                break
            places.append(before)
        for place in places:
            dimension = self.at(place).meaning("dimensions")
            weighs = dimension in ("mass", "payload")
            # In "a tall 50 cm dog" and "a 5 kg carrying robot", the word stands alone.
            adjective = place < index and self.at(place).meaning("adjectives")
            verb = place > index and dimension == "payload" and self.at(place + 1).unit
            if dimension and weighs == (self.at(index).unit == "kg") and not (adjective or verb):
                return place, dimension
        return index, ""

    def _owner(self, index: int, unit: str) -> str | None:
        """The part that a quantity follows: "legs that are 30 cm long", "wheel radius 5 cm"."""
        between: set[str] = set()
        for before in range(index - 1, index - 5, -1):
            token = self.at(before)
            if part := token.meaning("parts"):
                plural = token.text.endswith("s")
                each = "each" in between | {self.at(index + step).text for step in (1, 2)}
                about_robot = (plural and "is" in between) or (
                    unit == "kg" and between and not each
                )
                # "An arm weighing 20 kg" is the whole robot's mass only if no other is given.
                several = sum(each.unit == "kg" for each in self.tokens) > 1 and not between
                named = not plural and (self.at(index).text in ("mass", "weight") or several)
                weighed = unit == "kg" and not (each or named)
                return None if about_robot or weighed or part == "joint" else str(part)
            if token.text not in LINKS and not (
                token.text == "," and self.at(index - 1).text == "each"
            ):
                return None
            between.add(token.text)
        return None

    def _size(self, part: str, dimension: str, size: float) -> bool:
        request = self.request
        if dimension == "radius":
            dimension, size = "diameter", 2 * size
        lone_arm = request.count("arm") and not request.mobile
        if dimension == "reach" or (lone_arm and part == ROBOT and dimension in ("", "length")):
            part, dimension = "arm", "reach"
        elif part == "arm" and dimension == "height":
            part = ROBOT
        elif part == ROBOT and not dimension and (request.count("leg") == 2 or not request.mobile):
            dimension = "height"
        elif request.count("segment") and part == ROBOT and dimension in ("width", "diameter"):
            part = "segment"
        if part not in _SIZES or not (part in (ROBOT, "body") or request.count(part)):
            return False
        dimension = _SYNONYMS.get((part, dimension), dimension) or _SIZES[part][0]
        if dimension not in _SIZES[part] or (part, dimension) in request.sizes:
            return False
        request.sizes[part, dimension] = size
        return True

    def _adjective(self, index: int) -> None:
        token, request = self.tokens[index], self.request
        if self.at(index - 1).text in NEGATIONS or self.at(index - 2).text in NEGATIONS:
            return
        part = self.described(index) or ROBOT
        if not request.mobile and part == ("arm" if request.count("arm") else "finger"):
            part = "arm" if part == "arm" and token.meaning("dimensions") == "length" else ROBOT
        if adjective := token.meaning("adjectives"):
            dimension, factor = adjective
            request.factors[part, dimension] = request.factor(part, dimension) * factor
        elif token.meaning("colors") is not None:
            request.colors["body" if part == ROBOT else part] = token.text.removesuffix("s")
        elif (posture := token.meaning("postures")) and request.count("leg") > 2:
            request.posture = posture
        else:
            return
        token.used = True
