"""XML in, as elements that know their line so that errors can name it, and XML out."""

import json
import math
import re
from collections.abc import Iterable
from xml.etree import ElementTree
from xml.parsers import expat

from lab.errors import RobotError

# Each limit is far above any real robot, and low enough for a refusal to be quick.
MAX_BYTES = 50_000_000
MAX_LINKS = 10_000
MAX_ELEMENTS = 400_000
MAX_DEPTH = 64
MAX_MAGNITUDE = 1e12  # of a length, mass or moment, so that products of them stay finite

EXPAND_XACRO = "If you trust the file, give it a name that ends in .xacro, and it will be expanded."
# Only an encoding that spells ASCII as ASCII can be read from its own declaration.
_DECLARED = re.compile(rb"""\s*<\?xml[^>]{0,99}?encoding\s*=\s*["'](?!utf)([\w.:-]+)""", re.I)
_OPENING = re.compile(r"\ufeff?\s*(<\?xml\s[^<>]*\?>)?")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Node(ElementTree.Element):
    line = 0
    owner = ""  # the link or joint that it belongs to

    def fault(self, cause: str, remedy: str) -> RobotError:
        return RobotError(f"line {self.line}{self.owner}", cause, remedy)

    def children(self, tag: str) -> list[Node]:
        return self.findall(tag)  # type: ignore[return-value]

    def child(self, tag: str) -> Node | None:
        return self.find(tag)  # type: ignore[return-value]

    def required_child(self, tag: str) -> Node:
        if (child := self.child(tag)) is None:
            raise self.fault(f"<{self.tag}> has no <{tag}> element", "Add one.")
        return child

    def word(self, attribute: str) -> str:
        if not (value := self.get(attribute, "").strip()):
            raise self.fault(f"<{self.tag}> has no {attribute}", f'Add {attribute}="...".')
        return value

    def numbers(
        self, attribute: str, count: int, default: str | None = None, most: float = MAX_MAGNITUDE
    ) -> list[float]:
        text = self.get(attribute, "").strip() or default or self.word(attribute)
        try:
            values = [] if "_" in text else list(map(float, text.split()))
        except ValueError:
            values = []
        if len(values) == count and math.hypot(*values) < most:  # which no NaN is
            return values
        stated = f'<{self.tag} {attribute}="{text[:80]}">'
        if "$" in text:
            raise self.fault(f"{stated} holds an unexpanded xacro expression", EXPAND_XACRO)
        if len(values) == count and all(map(math.isfinite, values)):
            raise self.fault(f"{stated} is beyond {most:g}", "Use metres, kilograms and radians.")
        wanted = "a finite number" if count == 1 else f"{count} finite numbers"
        remedy = "Write plain numbers with decimal points, and spaces between them."
        raise self.fault(f"{stated} is not {wanted}", remedy)

    def number(
        self, attribute: str, default: str | None = None, most: float = MAX_MAGNITUDE
    ) -> float:
        return self.numbers(attribute, 1, default, most)[0]


def require_small(size: int) -> None:
    if size > MAX_BYTES:
        cause = f"it is larger than {MAX_BYTES // 10**6} MB"
        raise RobotError("the file", cause, "Give the robot's URDF, not a mesh.")


def decode_xml(document: bytes) -> str:
    """Text in the encoding that it declares or that its first bytes show. Expat knows few."""
    declared = _DECLARED.match(document)
    try:
        return document.decode(declared[1].decode() if declared else json.detect_encoding(document))
    except (LookupError, ValueError) as error:
        line = document.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"its encoding cannot be read ({error})"
        raise RobotError(f"line {line}", cause, "Save it as UTF-8.") from None


def without_declaration(text: str) -> str:
    """With every line in its place. Real files put blanks before it, or say version="0.0"."""
    return _OPENING.sub(lambda opening: "\n" * opening[0].count("\n"), text, count=1)


def parse_xml(document: str | bytes) -> Node:
    """The root element. Prefixes stay part of names, since real files leave some undeclared."""
    require_small(len(document))
    text = decode_xml(document) if isinstance(document, bytes) else document
    parser = expat.ParserCreate()
    builder = ElementTree.TreeBuilder(element_factory=Node)
    opened: list[Node] = []
    elements = links = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal elements, links
        node: Node = builder.start(tag, attributes)  # type: ignore[assignment]
        node.line = parser.CurrentLineNumber
        elements, depth = elements + 1, len(opened)
        if depth > 1:
            node.owner = opened[-1].owner
        elif depth and "name" in attributes:
            node.owner = f", {tag} {attributes['name']!r}"
            if (links := links + (tag == "link")) > MAX_LINKS:
                raise node.fault(f"there are more than {MAX_LINKS:,} links", "Split the robot.")
        opened.append(node)
        if depth == MAX_DEPTH:
            raise node.fault(f"elements nest more than {MAX_DEPTH} deep", "Flatten them.")
        if elements > MAX_ELEMENTS:
            raise node.fault(f"there are more than {MAX_ELEMENTS:,} elements", "Split the robot.")

    def end(tag: str) -> None:
        opened.pop()
        builder.end(tag)

    def refuse_entity(name: str, *_: object) -> None:
        place = f"line {parser.CurrentLineNumber}"
        raise RobotError(place, f"it declares the XML entity {name!r}", "Write its text out.")

    parser.buffer_text = parser.specified_attributes = True  # a DTD's defaults multiply text too
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(without_declaration(text), True)
    except expat.ExpatError as error:
        inside = f"; <{opened[-1].tag}> from line {opened[-1].line} is still open" if opened else ""
        cause = f"the XML is not well-formed ({expat.ErrorString(error.code)}{inside})"
        place = f"line {error.lineno}"
        raise RobotError(place, cause, "Mend the markup there.") from None
    except UnicodeError as error:
        raise RobotError("the text", f"it is not Unicode ({error})", "Save it as UTF-8.") from None
    return builder.close()  # type: ignore[return-value]


def xml_text(root: ElementTree.Element, remarks: Iterable[str] = ()) -> str:
    """An indented document, which opens with each remark as a comment."""
    # A comment cannot hold two hyphens, and ": " trips ROS tools that pass a URDF through YAML.
    remarks = [each.replace(": ", " | ") for each in remarks]
    root[:0] = [ElementTree.Comment(f" {re.sub('-(?=-)', '- ', each)} ") for each in remarks]
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"
    if bad := _NOT_XML.search(text):
        place = repr(text[max(0, bad.start() - 20) : bad.end()])
        raise RobotError(place, f"XML cannot hold the character {bad[0]!r}", "Change the name.")
    return text


def add(
    parent: ElementTree.Element, tag: str, /, **values: str | float | Iterable[float]
) -> ElementTree.Element:
    """A new child whose attributes are text, numbers or lists of numbers."""
    return ElementTree.SubElement(parent, tag, {key: spell(each) for key, each in values.items()})


def spell(value: str | float | Iterable[float]) -> str:
    """Numbers in full, so that reading them back changes nothing."""
    if isinstance(value, str):
        return value
    values = [value] if isinstance(value, float | int) else value
    return " ".join([repr(float(each) + 0.0).removesuffix(".0") for each in values])
