"""The kinds of value that a spec key may hold. Each is safe to put into generated code."""

import re
from abc import ABC, abstractmethod
from typing import Any

from tools.gen.document import Node


class Kind(ABC):
    """A key with a default may be left out."""

    def __init__(self, default: Any = None) -> None:
        self.default = default

    @abstractmethod
    def read(self, node: Node, key: str) -> Any:
        """The checked value."""


class Integer(Kind):
    def __init__(self, low: int, high: int, default: int | None = None) -> None:
        super().__init__(default)
        self.low, self.high = low, high

    def read(self, node: Node, key: str) -> int:
        value = node.scalar()
        if type(value) is not int or not self.low <= value <= self.high:
            raise node.error(
                f"{key} cannot be {value!r}", f"use a whole number from {self.low} to {self.high}"
            )
        return value


class Choice(Kind):
    """One of some strings, integers or booleans."""

    def __init__(self, *options: str | int, default: str | int | None = None) -> None:
        super().__init__(default)
        self.options = options

    def read(self, node: Node, key: str) -> Any:
        return node.one_of(self.options, key)


class Word(Kind):
    """Text that matches a pattern; by default, an identifier."""

    def __init__(self, pattern: str = r"[A-Za-z_]\w*", default: str | None = None) -> None:
        super().__init__(default)
        self.pattern = pattern

    def read(self, node: Node, key: str) -> str:
        value = str(node.scalar())
        if not re.fullmatch(self.pattern, value, re.ASCII):
            raise node.error(f"{key} cannot be {value!r}", f"match the pattern {self.pattern}")
        return value


class Sentence(Kind):
    """Prose, folded to one line that cannot escape from a `//` comment."""

    def read(self, node: Node, key: str) -> str:
        value = " ".join(str(node.scalar()).split())
        if "\\" in value or not value.isprintable():
            raise node.error(f"{key} holds a backslash or a control character", "remove it")
        return value


class ListOf(Kind):
    """Any number of values of one kind, as a tuple. For method keys; in a row, lists multiply."""

    def __init__(self, item: Kind, default: tuple[Any, ...] | None = None) -> None:
        super().__init__(default)
        self.item = item

    def read(self, node: Node, key: str) -> tuple[Any, ...]:
        return tuple(self.item.read(item, key) for item in node.items())


LOWER_NAME = Word(r"[a-z][a-z0-9_]*")
REQUANT = Choice("fp32", "rndnu", "tflite")
