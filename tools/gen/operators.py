"""Reads specs/operators.yaml, the table of the runtime's operators."""

from dataclasses import dataclass

from tools.gen import document
from tools.gen.document import Node
from tools.gen.values import Choice, ListOf, Sentence, Word

# In the order of the members of OperatorTraits.
TRAITS = (
    "sign_blind",
    "any_sign",
    "product",
    "clamps",
    "moves_codes",
    "takes_empty",
    "elementwise",
)
_PROSE = ("types", "attributes", "tflite")


@dataclass(frozen=True)
class Operator:
    name: str
    group: str
    types: str
    attributes: str
    tflite: str
    traits: tuple[str, ...]


def _read_row(group: str, key: Node, row: Node) -> Operator:
    fields = row.fields(["types"], ["attributes", "tflite", "traits", "own"])
    prose = {name: Sentence().read(fields[name], name) if name in fields else "" for name in _PROSE}
    traits = ListOf(Choice(*TRAITS)).read(fields["traits"], "trait") if "traits" in fields else ()
    name = Word(r"[A-Z][A-Z0-9_]*").read(key, "an operator's name")
    return Operator(name, group, traits=tuple(t for t in TRAITS if t in traits), **prose)


def read_operators(node: Node) -> list[Operator]:
    fields = node.fields(["operators"], ["format"])
    document.check_format(fields)
    operators: dict[str, Operator] = {}
    for heading, rows in fields["operators"].entries():
        for key, row in rows.entries():
            operator = _read_row(Sentence().read(heading, "a heading"), key, row)
            if operators.setdefault(operator.name, operator) is not operator:
                raise key.error(f"duplicate operator {operator.name}", "remove one of the rows")
    return list(operators.values())
