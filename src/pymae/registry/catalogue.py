"""Where definitions collect as modules are imported, and the view of them that one architecture gets."""

import sys
import traceback
import types
import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pymae.errors import PymaeError, did_you_mean
from pymae.files import PathLike, naming_failures
from pymae.registry.definitions import Callback, Entry, Role

Key = tuple[Role, str]
_FILE_MODULE_PREFIX = "pymae_plugin_"

_by_module: defaultdict[str, dict[Key, Entry]] = defaultdict(dict)
_advice: dict[Key, str] = {}


def define(module: str, role: Role, name: str, entry: Entry) -> None:
    # A notebook may run a cell again; in a file, a repeated name is a mistake.
    if (role, name) in _by_module[module] and (_is_built_in(module) or _is_plugin_file(module)):
        raise PymaeError(f"the {role} {repr(name) if name else 'hook'} is defined twice")
    _by_module[module][role, name] = entry


def advise(role: Role, old_name: str, built_in: str) -> None:
    """Name the built-in to suggest for a name that each MAE application defined in its own way."""
    _advice[role, old_name] = built_in


@dataclass(frozen=True)
class Registry:
    entries: dict[Key, Entry]
    plugged_in: frozenset[Key]

    @classmethod
    def collect(cls, plugin_files: Iterable[PathLike] = ()) -> "Registry":
        """Built-ins, overridden by what the running program has defined, overridden by `plugin_files`."""
        from_files = [_run_plugin_file(path) for path in plugin_files]
        modules = dict(_by_module)
        built_in = _merged(found for name, found in modules.items() if _is_built_in(name))
        imported = [found for name, found in modules.items() if not _is_built_in(name)]
        plugged_in = _merged(imported + from_files)
        return cls(built_in | plugged_in, frozenset(plugged_in))

    def find(self, role: Role, name: str) -> Entry | None:
        return self.entries.get((role, name))

    def callback(self, role: Role, name: str) -> Callback | None:
        entry = self.find(role, name)
        return entry if isinstance(entry, Callback) else None

    def names(self, role: Role) -> list[str]:
        return sorted(name for found_role, name in self.entries if found_role is role)

    def explain_missing(self, role: Role, name: str) -> str:
        """Why `name` cannot be used, and what to do about it."""
        write_one = f"define it with @pymae.{role} in a file named by --plugin"
        if built_in := _advice.get((role, name)):
            return (
                f"each MAE application had its own {role} '{name}': "
                f"use the built-in {built_in}, or {write_one}"
            )
        if other := next((found for found in Role if found is not role and self.find(found, name)), None):
            return f"'{name}' is a {other}, not a {role}"
        what = "neuron kind" if role is Role.NEURON else role
        return f"unknown {what} '{name}'{did_you_mean(name, self.names(role)) or '; ' + write_one}"


def describe_failure(error: BaseException, file: str) -> str:
    """An exception from a plug-in in one line, placed at the last line of `file` that ran."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: {error.msg}"
    cause = str(error) if isinstance(error, PymaeError) else f"{type(error).__name__}: {error}"
    return f"{file}:{lines[-1]}: {cause}" if lines else f"{file}: {cause}"


def _run_plugin_file(path: PathLike) -> dict[Key, Entry]:
    """Each run is a fresh module, so two networks share no plug-in state."""
    with naming_failures(path):
        text = Path(path).read_bytes()
    name = _FILE_MODULE_PREFIX + uuid.uuid4().hex
    module = types.ModuleType(name)
    module.__file__ = str(path)
    sys.modules[name] = module
    try:
        exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise PymaeError(describe_failure(error, str(path))) from error
    finally:
        defined = _by_module.pop(name, {})
    return defined


def _is_built_in(module: str) -> bool:
    return module.startswith("pymae.")


def _is_plugin_file(module: str) -> bool:
    return module.startswith(_FILE_MODULE_PREFIX)


def _merged(tables: Iterable[dict[Key, Entry]]) -> dict[Key, Entry]:
    return {key: entry for table in tables for key, entry in table.items()}
