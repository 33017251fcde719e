"""What each pass over a sentence needs: its phrases, and which words are used up."""

from collections.abc import Iterator

from lab.studies.rigid.builtin.request import ROBOT, Request
from lab.studies.rigid.builtin.words import Token

BREAKS = {"with", "and", "that", "which", "on", "for", "of", "to", ",", ";", ".", "robot", "bot"}
LINKS = {"that", "which", "are", "is", "of", "each", "about", "around", "a", "with", "at", ":", "="}
NEGATIONS = {"no", "without", "not"}


class Reader:
    def __init__(self, tokens: list[Token], request: Request) -> None:
        self.tokens, self.request = tokens, request

    def at(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else Token(".")

    def phrase(self, index: int) -> Iterator[tuple[int, Token]]:
        """The tokens after one, as far as its noun phrase goes."""
        for after in range(index + 1, index + 7):
            token = self.at(after)
            # A comma may list what describes one noun: "a wide, low cart", "a 5 kg, 4-joint arm".
            adjective = self.at(after - 1).meaning("adjectives") and not self.at(after - 2).unit
            quantity = self.at(after - 1).unit and self.at(after - 2).text in ("a", "an")
            if token.text in BREAKS and not (token.text == "," and (adjective or quantity)):
                return
            yield after, token

    def is_unknown(self, index: int) -> bool:
        token = self.at(index)
        return not token.known and token.text not in BREAKS | LINKS | NEGATIONS

    def use(self, *indices: int) -> None:
        for index in indices:
            self.at(index).used = True

    def described(self, index: int) -> str | None:
        """The part that a word stands before: "30 cm legs", but not "a 30 cm 4-legged robot"."""
        for place, token in self.phrase(index):
            if token.meaning("kinds"):
                return ROBOT
            part = token.meaning("parts")
            counted = self.at(place - 1).counts
            if part and part != "joint" and not counted:
                if token.text.endswith("ed"):  # "long-legged", but "a small wheeled robot"
                    own = self.at(index).meaning("dimensions") or self.at(index).text == "short"
                    return (
                        str(part)
                        if own and not self.at(index - 1).unit and part != "wheel"
                        else ROBOT
                    )
                return "finger" if part == "gripper" and self.at(index).unit != "m" else str(part)
        return None
