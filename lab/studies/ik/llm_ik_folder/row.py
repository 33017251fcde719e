"""One of LLM-IK's CSV files, as it or a spreadsheet saved it. A doubtful cell is an error."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from lab.studies.ik.llm_ik_folder.layout import FolderError

_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


def read_leniently(path: Path) -> str:
    """Excel and early versions of LLM-IK write in Windows' code page. That can lose a ° in a
    header or a comment, but no number."""
    if "\0" in (text := path.read_text("utf-8-sig", errors="replace")):
        raise FolderError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text


@dataclass(frozen=True)
class Row:
    """The one row under a header. With no file, or no such column, a value is unknown."""

    path: Path | None
    cells: dict[str, str]
    decimal_comma: bool = False

    @classmethod
    def read(cls, path: Path | None, columns: tuple[str, ...]) -> Row:
        if path is None:
            return cls(None, {})
        lines = read_leniently(path).strip().splitlines()
        # Where commas do not part the header, they are free to be decimal marks.
        semicolons = not any("," in line for line in lines[:1])
        table = csv.reader(lines, delimiter=";" if semicolons else ",", skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in table if "".join(row).strip()]
        if len(rows) != 2 or len(rows[1]) < len(rows[0]) or any(rows[1][len(rows[0]) :]):
            raise FolderError(f"{path} must be a header and one row of as many cells.")
        named = [(_key(name), cell) for name, cell in zip(*rows, strict=False) if name]
        cells, known = dict(named), {_key(name): name for name in columns}
        if len(cells) < len(named):
            raise FolderError(f"{path} has two columns of one name. Remove one.")
        # Earlier versions wrote fewer columns. Beside a strange one, though, it may be renamed.
        missing = [name for key, name in known.items() if key not in cells]
        if missing and (columns[0] in missing or cells.keys() - known):
            raise FolderError(
                f"{path} has no column {missing[0]!r}. Its header must be LLM-IK's, "
                "with commas or semicolons between the names."
            )
        return cls(path, cells, semicolons)

    def number(self, column: str, unit: str = "") -> float | None:
        """Cells carry their units, as in 0.0006 s and $1.22."""
        if not (cell := self._cell(column)):
            return None
        digits = cell.removeprefix(unit).removesuffix(unit).strip()
        if self.decimal_comma:  # a lone column shows no locale, so there a point is LLM-IK's own
            if len(self.cells) > 1 and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
                raise self._fault(column, "the point may mark thousands, so write 1234 or 1,234")
            digits = digits.replace(",", ".")
        if not _NUMBER.fullmatch(digits):
            raise self._fault(column, f"write a plain number{unit and ', in ' + unit}")
        return float(digits)

    def count(self, column: str) -> float | None:
        if not re.fullmatch(r"(\d+([.,]00?)?)?", self._cell(column)):
            raise self._fault(column, "write a whole number, with no mark for thousands")
        return self.number(column)

    def share(self, column: str) -> float | None:
        """A percentage, as 0 to 1. A file that exists must state it."""
        if self.path is None:
            return None
        percent = self.number(column, "%")
        # A spreadsheet that loses the format writes 86.5% as 0.865.
        if percent is None or percent > 100 or (0 < percent <= 1 and "%" not in self._cell(column)):
            raise self._fault(column, "write a percentage with its sign, such as 86.5%")
        return percent / 100

    def flag(self, column: str) -> bool:
        if (cell := self._cell(column).lower()) not in ("true", "false", ""):
            raise self._fault(column, "write True or False")
        return cell == "true"

    def _cell(self, column: str) -> str:
        return self.cells.get(_key(column), "")

    def _fault(self, column: str, remedy: str) -> FolderError:
        return FolderError(f"{self.path} has {self._cell(column)!r} under {column!r}: {remedy}.")


def _key(column: str) -> str:
    return re.sub("[^a-z]", "", column.lower())
