"""YAML values that remember where they were written, so that errors can point there."""

import difflib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

MAX_SPEC_BYTES = 1 << 20
FORMAT_VERSION = 1


class SpecError(Exception):
    """A mistake in a spec, as `file:line: problem; suggestion`."""

    def __init__(self, where: str, problem: str, suggestion: str) -> None:
        super().__init__(f"{where}: {problem}; {suggestion}")


def suggest(word: object, known: Iterable[object]) -> str:
    """Proposes the nearest of `known`, or else lists them all."""
    names = [str(name) for name in known]
    close = difflib.get_close_matches(str(word), names, n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of: {', '.join(names)}"


@dataclass(frozen=True)
class Node:
    """One YAML value. Its accessors check the type that the caller expects."""

    file: str
    node: yaml.Node

    @property
    def where(self) -> str:
        return f"{self.file}:{self.node.start_mark.line + 1}"

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def error(self, problem: str, suggestion: str) -> SpecError:
        return SpecError(self.where, problem, suggestion)

    def scalar(self) -> Any:
        """A string, integer or boolean. Anything else that YAML knows stays text."""
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("expected a single value", "remove the list or mapping")
        text: str = self.node.value
        if self.node.tag.endswith(":int") and text.removeprefix("-").isdecimal() and len(text) < 20:
            return int(text)
        if self.node.tag.endswith(":bool") and text.lower() in ("true", "false"):
            return text.lower() == "true"
        return text

    def one_of(self, known: Collection[Any], what: str) -> Any:
        value = self.scalar()
        if not any(value == option and type(value) is type(option) for option in known):
            raise self.error(f"unknown {what} {value!r}", suggest(value, known))
        return value

    def items(self) -> list["Node"]:
        """A list's items. A single value counts as a list of one."""
        if isinstance(self.node, yaml.SequenceNode):
            return [Node(self.file, item) for item in self.node.value]
        return [self]

    def entries(self) -> list[tuple["Node", "Node"]]:
        """A mapping's keys and values, none repeated."""
        if not self.is_mapping:
            raise self.error("expected a mapping", "write it as {key: value, ...}")
        entries = [(Node(self.file, k), Node(self.file, v)) for k, v in self.node.value]
        seen: dict[object, Node] = {}
        for key, _ in entries:
            first = seen.setdefault(key.scalar(), key)
            if first is not key:
                raise key.error(
                    f"duplicate key {key.scalar()!r}", f"merge it with the one at {first.where}"
                )
        return entries

    def fields(self, required: Iterable[str], optional: Iterable[str] = ()) -> dict[str, "Node"]:
        """A mapping with exactly these keys."""
        known = [*required, *optional]
        found = {key.one_of(known, "key"): value for key, value in self.entries()}
        for name in required:
            if name not in found:
                raise self.error(f"missing key {name!r}", f"add `{name}:`")
        return found


def load(path: Path, root: Path) -> Node:
    """Parses one spec file."""
    name = path.relative_to(root).as_posix()
    if path.stat().st_size > MAX_SPEC_BYTES:
        raise SpecError(f"{name}:1", f"larger than {MAX_SPEC_BYTES} bytes", "split the family")
    try:
        node = yaml.compose(path.read_bytes(), Loader=yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        where = f"{name}:{mark.line + 1 if mark else 1}"
        raise SpecError(
            where, f"not YAML: {error.problem}", "check brackets, and indent with spaces"
        ) from error
    except yaml.YAMLError as error:
        raise SpecError(f"{name}:1", "not text", "save the file as UTF-8") from error
    except RecursionError as error:
        raise SpecError(f"{name}:1", "nested too deeply", "write one row a variant") from error
    if node is None:
        raise SpecError(f"{name}:1", "the file is empty", "write a spec or delete the file")
    return Node(name, node)


def check_format(fields: dict[str, Node]) -> None:
    """Refuses a spec from a later release. One with no `format` is format 1."""
    version = fields.get("format")
    if version and version.scalar() != FORMAT_VERSION:
        raise version.error(
            f"unknown format {version.scalar()!r}", f"this release reads format {FORMAT_VERSION}"
        )
