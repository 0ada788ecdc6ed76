"""What a kernel family tells the generator. Each has a subclass in tools/gen/families/."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from tools.gen.isas import Isa
from tools.gen.values import Kind


class BadTile(Exception):  # noqa: N818
    """Raised by `Family.check`. The generator adds the row's file and line."""

    def __init__(self, problem: str, suggestion: str) -> None:
        super().__init__(problem)
        self.problem, self.suggestion = problem, suggestion


@dataclass(frozen=True)
class Enumerator:
    """A descriptor field that is a C++ enumerator: ("DataType", "uint8") is DataType::kUint8."""

    enum: str
    name: str


Field = int | bool | str | Enumerator | list["Field"] | dict[str, "Field"]


@dataclass(frozen=True)
class Method:
    """An entry of a spec's `methods`. Index it for the family's own keys."""

    name: str
    doc: str
    isas: tuple[str, ...]
    requires: tuple[str, ...]
    properties: Mapping[str, Any]

    def __getitem__(self, key: str) -> Any:
        return self.properties[key]


@dataclass(frozen=True)
class Variant:
    """One combination of a row's lists. Index it for the family's axes."""

    isa: Isa
    method: Method
    archs: tuple[str, ...]
    axes: Mapping[str, Any]

    def __getitem__(self, axis: str) -> Any:
        return self.axes[axis]


class Family(ABC):
    """Named after its module and its spec.

    Its contract is src/kernels/PACKAGE/NAME.h; its test and benchmark harnesses are the Bazel
    targets //test/harness/PACKAGE:NAME and //bench/harness/PACKAGE:NAME.
    """

    package: str
    # Under templates/. It defines the macro kernel(k), and may define prelude(isa, kernels).
    template: str
    # The topics of src/simd that the kernels include, directly or not.
    simd: tuple[str, ...] = ()
    # Suffixes of further benchmarks over the same variants, each with its own harness target.
    extra_benchmarks: ClassVar[tuple[str, ...]] = ()

    # A row's keys besides isa, method, arch, ship, priority, spills and assembly.
    axes: Mapping[str, Kind] = {}
    # A method's keys besides doc, isa and requires.
    method_keys: ClassVar[Mapping[str, Kind]] = {}
    # What a method's `requires` may name.
    preconditions: ClassVar[tuple[str, ...]] = ()

    # Each combination of these axes is a config, and needs a shipped scalar kernel.
    config_axes: ClassVar[tuple[str, ...]] = ()
    # Axes that selection does not look at, such as an unrolling. Shipped kernels of one ISA that
    # differ only in these and in their method are ambiguous, unless their priorities differ.
    tuning_axes: tuple[str, ...] = ()

    # Whether a test holds the inner loops of its shipped kernels to their registers.
    forbids_spills: ClassVar[bool] = False
    # Whether the descriptor has `timings`, from specs/costs.
    is_timed: ClassVar[bool] = False

    @abstractmethod
    def kernel_name(self, v: Variant) -> str:
        """FAMILY_TILE[_REQUANT]_ISA_METHOD."""

    @abstractmethod
    def includes(self, isa: Isa) -> list[str]:
        """The headers that this ISA's source needs besides the contract."""

    def check(self, v: Variant) -> None:  # noqa: B027
        """Raises BadTile if the method cannot do the variant."""

    def derive(self, v: Variant) -> Mapping[str, Any]:
        """Numbers for the templates, which see them, like the axes, as attributes of `k`."""
        return {}

    def fields(self, v: Variant) -> Mapping[str, Field]:
        """The descriptor's members after `info` and `run`, in the order of the struct."""
        return {}

    def config_key(self, v: Variant) -> Hashable | None:
        """Which config the variant serves, or None if it is one that needs no fallback."""
        return ", ".join(f"{axis}: {v[axis]}" for axis in self.config_axes)

    def selection_key(self, v: Variant) -> Hashable:
        """All that selection can tell about the variant, besides its ISA and priority."""
        return tuple(value for axis, value in v.axes.items() if axis not in self.tuning_axes)


def require_multiple(v: Variant, axis: str, step: int) -> None:
    """The commonest tile check."""
    if v[axis] % step != 0:
        raise BadTile(
            f"{v.method.name} on {v.isa.name} cannot do {axis}: {v[axis]}",
            f"use a multiple of {step}",
        )


def outgrows_registers(v: Variant, rows: int, vectors: int) -> bool:
    """Whether a product's tile must spill. Beside its sums, a step holds all of one operand and one
    vector of the other."""
    needed = rows * vectors + min(rows, vectors) + 1
    return any(needed > v.isa.registers.get(arch, needed) for arch in v.archs)


def require_int_lanes(v: Variant) -> None:
    """For a kernel that holds floats and integers in the same lanes."""
    if v.isa.int != v.isa.float:
        raise BadTile(
            f"{v.isa.name} has no integer vectors as wide as its floats", "use another ISA"
        )


def simd_headers(base: str, *topics: str) -> list[str]:
    return [f"src/simd/{base}/{topic}.h" for topic in topics]
