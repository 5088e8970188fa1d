"""The built-in defaults, then luria.yaml, then kb.toml, laid over each other."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from kb.errors import KbError
from kb.parse.codes import PREFIX
from kb.parse.sizes import read_alpha, read_seconds, read_size
from kb.spelling import did_you_mean, suggest_or_list
from kb.vault.config_errors import Keys, explain_invalid, read_config_text, setting_error
from kb.vault.root import CONFIG_FILE, LURIA_FILE
from kb.vault.schema import ANY_KIND, Config, Kind, Standing

Raw = dict[str, Any]


def load_config(root: Path) -> Config:
    """Return the defaults, with luria.yaml and then kb.toml laid over them."""
    raw = tomllib.loads((Path(__file__).parent / "defaults.toml").read_text(encoding="utf-8"))
    if (root / LURIA_FILE).exists():
        from kb.vault.luria.reading import read_luria

        luria, _ = read_luria(root / LURIA_FILE)
        raw = _lay_over(raw | {"kinds": {}}, luria)
        _convert(raw, root / LURIA_FILE)
    if (root / CONFIG_FILE).exists():
        raw = _lay_over(raw, _read_toml(root / CONFIG_FILE))
    return _convert(raw, root / CONFIG_FILE)


def unsupported_settings(root: Path) -> list[str]:
    """Return the settings of luria.yaml that kb does not apply."""
    if not (root / LURIA_FILE).exists():
        return []
    from kb.vault.luria.reading import read_luria

    return read_luria(root / LURIA_FILE)[1]


def _read_toml(path: Path) -> Raw:
    try:
        return tomllib.loads(read_config_text(path))
    except tomllib.TOMLDecodeError as error:
        where = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error))
        message = (
            f"{path.name}:{where[2]}:{where[3]}: {where[1]}" if where else f"{path.name}: {error}"
        )
        raise KbError(message, "mend the TOML; text needs quotes around it") from None
    except RecursionError:
        raise KbError(f"{path.name}: nested too deeply") from None


def _lay_over(base: Raw, layer: Raw, parent: str = "") -> Raw:
    """Return `base` with `layer` over it. Tables merge key by key; other values replace."""
    merged = dict(base)
    # A status that this layer gives a standing loses the one that it had.
    moved = {
        str(s).casefold()
        for key in Standing
        if isinstance(layer.get(key), list)
        for s in layer[key]
    }
    for standing in Standing:
        if moved and isinstance(base.get(standing), list):
            merged[standing] = [s for s in base[standing] if s.casefold() not in moved]
    spellings = {key.casefold(): key for key in base}
    for key, value in layer.items():
        if parent == "kinds":
            key = spellings.get(key.casefold(), key)
        elif parent == "fields":
            key = key.lower()
        below = merged.get(key)
        if isinstance(value, dict):
            value = _lay_over(below if isinstance(below, dict) else {}, value, key)
        merged[key] = value
    return merged


def _convert(raw: Raw, path: Path) -> Config:
    """Return the tables as a `Config`. Raise KbError at the line of the first mistake."""
    try:
        config = msgspec.convert(raw, Config)
    except msgspec.ValidationError:
        raise setting_error(path, *explain_invalid(raw, Config)) from None
    for keys, message, help in _inconsistencies(config):
        raise setting_error(path, keys, message, help)
    kinds = {
        name: msgspec.structs.replace(kind, name=name)
        for name, kind in config.kinds.items()
        if kind.enabled
    }
    return msgspec.structs.replace(config, kinds=kinds)


def _inconsistencies(config: Config) -> Iterator[tuple[Keys, str, str]]:
    """Yield the keys, message and help for each setting that has the right type but is wrong."""
    patterns: list[tuple[Keys, str]] = [(("unchecked_links",), p) for p in config.unchecked_links]
    patterns += [
        (("outside", name, "pattern"), name + o.pattern) for name, o in config.outside.items()
    ]
    patterns += [(("kinds", name, "file_name"), k.file_name) for name, k in config.kinds.items()]
    for keys, pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            yield keys, f"{pattern} is not a regular expression: {error}", ""
    if re.search(r'[\\/:*?"<>|#^\[\]]|%[^YymdHMSj]|^\.|^[^%{]*$|\{(?!title\})', config.plain_name):
        help = 'write it with {title} and %Y %m %d %H %M %S, as in "%Y%m%d%H%M%S {title}"'
        yield ("plain_name",), f"{config.plain_name} is not a valid file name pattern", help
    for key, read in ("timeout", read_seconds), ("memory", read_size), ("alpha", read_alpha):
        try:
            if (value := getattr(config.verify, key)) is not None:
                read(str(value))
        except ValueError as error:
            yield ("verify", key), str(error), ""
    for name, kind in config.kinds.items():
        for keys, message, help in _kind_inconsistencies(name, kind, config):
            yield ("kinds", name, *keys), message, help


def _kind_inconsistencies(name: str, kind: Kind, config: Config) -> Iterator[tuple[Keys, str, str]]:
    if kind.numbered and not re.fullmatch(PREFIX, name):
        help = "write the name in capitals, or say which files are of this kind with file_name"
        yield (), f"{name} cannot start a code such as LIT-251", help
    for standing in Standing:
        for status in getattr(kind, standing):
            if (other := kind.statuses[status.casefold()][1]) is not standing:
                yield (standing,), f"{status} is both {standing} and {other}", "list it once"
    targets = [*config.kinds, *config.outside, ANY_KIND]
    for field, spec in kind.fields.items():
        for target in spec.refers_to:
            if target not in targets:
                help = suggest_or_list(target, targets)
                yield ("fields", field, "refers_to"), f"{target} is not a kind", help
        if not spec.refers_to and (spec.premise or spec.successor or spec.converse_of):
            yield ("fields", field), f"{field} is not a reference field", 'add refers_to = ["*"]'
        for key in "required_when", "forbidden_when":
            for status in getattr(spec, key).get("status", ()):
                # The built-in rule may name a status that this vault has dropped.
                if (
                    kind.statuses
                    and status.casefold() not in kind.statuses
                    and (help := did_you_mean(status, [s for s, _ in kind.statuses.values()]))
                ):
                    yield ("fields", field, key), f"{status} is not a status of {name}", help
        followed = spec.derive_from.partition("[")[0]
        if followed and followed not in kind.references:
            yield ("fields", field, "derive_from"), f"{followed} is not a reference field", ""
