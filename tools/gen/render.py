"""Turns the expanded kernels into the text of every generated file."""

import html
import json
import operator
import traceback
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2
import jinja2.nodes

from tools.gen import simple_family
from tools.gen.family import Enumerator, Field
from tools.gen.isas import FEATURE_WORDS, Isa, StandIn, Targets
from tools.gen.project import Project
from tools.gen.spec import Kernel, Spec

# Stands in kernels.cc.j2 for what only rendering it can tell.
_TEMPLATE_LIST = "// TEMPLATES\n"


class TemplateError(Exception):
    """A mistake in a template, as `file:line: problem`."""


@dataclass(frozen=True)
class Source:
    """One translation unit: a family's shipped or experimental kernels for one ISA."""

    spec: Spec
    isa: Isa
    shipped: bool
    kernels: list[SimpleNamespace]
    stand_in: StandIn | None

    @property
    def stem(self) -> str:
        return self.spec.name if self.shipped else f"{self.spec.name}_experimental"

    @property
    def target(self) -> str:
        return f"{self.isa.name}_{self.stem}"


def camel(name: str) -> str:
    return "".join(part.capitalize() for part in name.split("_"))


def _literal(value: Field) -> str:
    if isinstance(value, Enumerator):
        return f"{value.enum}::k{camel(value.name)}"
    if isinstance(value, list):
        return "{" + ", ".join(map(_literal, value)) + "}"
    if isinstance(value, dict):
        return "{" + ", ".join(f".{key} = {_literal(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)  # JSON spells strings, integers and booleans as C++ does.


def _wrap(text: str, before: str, after: str = "") -> str:
    return before + text + after


def _label(package: str, name: str) -> str:
    """A Bazel label, in the short form that buildifier wants."""
    return f"//{package}" if package.endswith(f"/{name}") else f"//{package}:{name}"


def _markdown(text: str) -> str:
    """Keeps prose inside its table cell."""
    return html.escape(text, quote=False).replace("|", "\\|")


def _view(kernel: Kernel, spec: Spec, project: Project) -> SimpleNamespace:
    """What templates know as `k`."""
    variant = kernel.variant
    macros = [f"defined({project.targets.arch_macros[arch]})" for arch in variant.archs]
    condition = " || ".join(macros) if set(variant.archs) != set(variant.isa.archs) else ""
    if kernel.assembly and variant.archs == ("x86_64",):
        condition = "!defined(_WIN32)"  # It has another calling convention.
    fields = dict(spec.family.fields(variant))
    if spec.family.is_timed and isinstance(tile := fields["tile"], dict):
        tile["timings"] = [
            [*table.timings.get(kernel.name, (0, 0))] for table in project.cost_tables
        ]
    is_checked = spec.family.forbids_spills and kernel.shipped
    attributes: dict[str, Any] = {
        "name": kernel.name,
        "isa": variant.isa,
        "method": variant.method,
        "archs": variant.archs,
        "condition": condition,
        "assembly": kernel.assembly,
        "spill_free": [
            arch
            for arch in variant.archs
            if is_checked and arch in variant.isa.registers and arch not in kernel.may_spill
        ],
        "shipped": kernel.shipped,
        "priority": kernel.priority,
        "mode": variant.axes.get("requant"),
        "fields": fields,
    }
    return SimpleNamespace(**{**variant.axes, **attributes, **spec.family.derive(variant)})


class _Environment(jinja2.Environment):
    """It notes which templates are asked for."""

    def __init__(self, root: Path) -> None:
        self._files = jinja2.FileSystemLoader(root / "templates", encoding="utf-8-sig")
        super().__init__(
            loader=self._files,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self.filters.update(camel=camel, literal=_literal, markdown=_markdown, wrap=_wrap)
        self.tests.update(has=operator.contains)
        self.globals.update(label=_label, text_of=self._text_of)
        self.used: set[str] = set()
        self._imports: dict[str, set[str]] = {}

    def get_template(self, name: Any, *arguments: Any, **options: Any) -> jinja2.Template:
        self.used.add(name)
        return super().get_template(name, *arguments, **options)

    def list_used(self) -> str:
        # Jinja runs the imports at the top of a file only once, so it did not ask for those again.
        while unseen := set().union(*map(self._top_imports, set(self.used))) - self.used:
            self.used |= unseen
        own = sorted(name for name in self.used if not name.startswith("common/"))
        return "".join(f"//   templates/{name}\n" for name in own)

    def _text_of(self, name: str) -> str:
        self.used.add(name)
        return self._files.get_source(self, name)[0]

    def _top_imports(self, name: str) -> set[str]:
        if name not in self._imports:
            body = self.parse(self._text_of(name)).body if name.endswith(".j2") else []
            self._imports[name] = {
                node.template.value
                for node in body
                if isinstance(node, jinja2.nodes.Import | jinja2.nodes.FromImport)
                and isinstance(node.template, jinja2.nodes.Const)
            }
        return self._imports[name]


def _sources(spec: Spec, views: list[SimpleNamespace], targets: Targets) -> Iterator[Source]:
    for isa in targets.isas.values():
        stand_in = targets.stand_ins.get(isa.name)
        for shipped in (True, False):
            kernels = [k for k in views if k.isa is isa and k.shipped == shipped]
            covered = stand_in is not None and (shipped or stand_in.experimental)
            covered = covered and not any(k.assembly for k in kernels)
            if kernels:
                yield Source(spec, isa, shipped, kernels, stand_in if covered else None)


def render_project(project: Project, root: Path) -> dict[str, str]:
    """The unformatted text of each file, by its path under the root."""
    environment = _Environment(root)
    files: dict[str, str] = {}

    def emit(path: str, template: str, **context: Any) -> None:
        try:
            files[path] = environment.get_template(f"common/{template}.j2").render(
                targets=project.targets, **context
            )
        except Exception as error:
            # Jinja puts the templates' own lines into the traceback.
            frames = traceback.extract_tb(error.__traceback__)
            if not (own := [frame for frame in frames if frame.filename.endswith(".j2")]):
                raise
            where = f"{Path(own[-1].filename).relative_to(root)}:{own[-1].lineno}"
            problem = f"{type(error).__name__}: {error}".splitlines()[0]
            raise TemplateError(f"{where}: {problem} (while generating {path})") from error

    sources: list[Source] = []
    views = {
        spec.name: [_view(kernel, spec, project) for kernel in spec.kernels]
        for spec in project.specs
    }
    for spec in project.specs:
        kernels = views[spec.name]
        own_sources = list(_sources(spec, kernels, project.targets))
        sources += own_sources
        for source in own_sources:
            path = f"src/generated/{source.isa.name}/{source.stem}.cc"
            environment.used.clear()
            emit(path, "kernels.cc", source=source)
            files[path] = files[path].replace(_TEMPLATE_LIST, environment.list_used(), 1)
        ranked = sorted(kernels, key=lambda k: -k.priority)
        emit(f"src/generated/{spec.name}.h", "family.h", spec=spec)
        emit(f"src/generated/{spec.name}_variants.h", "variants.h", spec=spec, kernels=kernels)
        emit(f"src/generated/{spec.name}.cc", "family.cc", spec=spec, kernels=ranked)
        emit(f"test/generated/{spec.name}.cc", "family_test.cc", spec=spec, kernels=kernels)
        emit(f"bench/generated/{spec.name}.cc", "family_bench.cc", spec=spec, kernels=kernels)

    simple = [spec for spec in project.specs if spec.family.package == simple_family.PACKAGE]
    for spec in simple:
        emit(f"test/generated/{spec.name}_harness.cc", "simple_test.cc", spec=spec)
        emit(f"bench/generated/{spec.name}_harness.cc", "simple_bench.cc", spec=spec)

    by_isa = {
        isa: own
        for isa in project.targets.isas.values()
        if (own := [source for source in sources if source.isa is isa])
    }
    for isa, own_sources in by_isa.items():
        emit(f"test/generated/{isa.name}.cc", "isa_test.cc", sources=own_sources, stand_in=False)

    # The sources that each test of stand-ins runs, by the name of its ISA or family.
    stood_in: dict[str, list[Source]] = defaultdict(list)
    for source in sources:
        if source.stand_in:
            stood_in[source.isa.name].append(source)
            if source.shipped:
                stood_in[source.spec.name].append(source)
    for name, own_sources in stood_in.items():
        emit(
            f"test/generated/{name}_stand_in.cc", "isa_test.cc", sources=own_sources, stand_in=True
        )

    everything = {"specs": project.specs, "sources": sources, "by_isa": by_isa, "views": views}
    emit("src/generated/isas.h", "isas.h")
    emit("src/generated/isa_probes.h", "isa_probes.h", words=FEATURE_WORDS)
    emit("src/generated/microarchitectures.h", "microarchitectures.h", tables=project.cost_tables)
    emit("src/generated/isas.bzl", "isas.bzl", simple=simple)
    emit("src/generated/isas.cmake", "isas.cmake", **everything)
    emit("src/generated/shipped.cc", "shipped.cc", **everything)
    emit("src/generated/catalog.cc", "catalog.cc", **everything)
    emit("src/generated/kernels.tsv", "kernels.tsv", **everything)
    emit("src/generated/BUILD.bazel", "src.BUILD", **everything)
    emit("test/generated/BUILD.bazel", "test.BUILD", stood_in=stood_in, **everything)
    emit("bench/generated/BUILD.bazel", "bench.BUILD", **everything)
    emit("docs/kernels.md", "kernels.md", **everything)
    emit("src/generated/operators.inc", "operators.inc", operators=project.operators)
    emit("docs/operators.md", "operators.md", operators=project.operators)
    return files
