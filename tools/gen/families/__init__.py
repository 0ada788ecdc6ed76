"""One module a family, named as its spec is. Modules that start with `_` hold shared code."""

import importlib
import inspect
import pkgutil

from tools.gen.family import Family


def find_families() -> dict[str, Family]:
    families: dict[str, Family] = {}
    for entry in pkgutil.iter_modules(__path__):
        if entry.name.startswith("_"):
            continue
        module = importlib.import_module(f"{__name__}.{entry.name}")
        for _, member in inspect.getmembers(module, inspect.isclass):
            if issubclass(member, Family) and member.__module__ == module.__name__:
                families[entry.name] = member()
    return families
