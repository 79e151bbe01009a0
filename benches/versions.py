#!/usr/bin/env python3
"""Counts the false findings of the bundled schemas on other releases of a provider.

usage: benches/versions.py TFSHAPE NAME_VERSION.json...

Each file is the output of `terraform providers schema -json` for one release. A module is generated that is valid for
that release, pins it, sets every argument of every type and reads every attribute. So whatever `check` finds by the
bundle, and not by the file itself, is false.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

# Some types nest hundreds of thousands of blocks.
DEEPEST_BLOCK = 3
TYPES_PER_MODULE = 50
PRIMITIVES = {"string": '"a"', "number": "1", "bool": "true", "dynamic": '"a"'}


def value(ty: Any) -> str:
    if isinstance(ty, str):
        return PRIMITIVES[ty]
    kind, inner = ty[:2]
    if kind == "object":
        return "{ " + ", ".join(f'"{name}" = {value(field)}' for name, field in inner.items()) + " }"
    if kind == "tuple":
        return f"[{', '.join(map(value, inner))}]"
    return f"{{ a = {value(inner)} }}" if kind == "map" else f"[{value(inner)}]"


def is_writable(attribute: dict[str, Any]) -> bool:
    return bool(attribute.get("required") or attribute.get("optional"))


def argument(attribute: dict[str, Any]) -> str:
    if "type" in attribute:
        return value(attribute["type"])
    nested = attribute["nested_type"]
    members = (f'"{name}" = {argument(it)}' for name, it in nested["attributes"].items() if is_writable(it))
    one = "{ " + ", ".join(members) + " }"
    return {"single": one, "map": f"{{ a = {one} }}"}.get(nested["nesting_mode"], f"[{one}]")


def items(block: dict[str, Any], depth: int) -> list[str]:
    """The lines of a body. Each argument and each block starts one."""
    lines = [f"{name} = {argument(it)}" for name, it in block.get("attributes", {}).items() if is_writable(it)]
    for name, nested in block.get("block_types", {}).items():
        for _ in range(max(nested.get("min_items", 0), int(depth < DEEPEST_BLOCK))):
            lines += [f"{name} {{", *items(nested["block"], depth + 1), "}"]
    return lines


def declaration(keyword: str, name: str, block: dict[str, Any]) -> list[str]:
    address = f"data.{name}.a" if keyword == "data" else f"{name}.a"
    reads = [f"{keyword}_{name}_{it} = {address}.{it}" for it in block.get("attributes", {})]
    return [f'{keyword} "{name}" "a" {{', *items(block, 0), "}", "locals {", *reads, "}"]


def findings(tfshape: str, folder: str, *options: str) -> set[tuple[str, int, str, str, str]]:
    command = [tfshape, "check", "--no-providers", "--format", "json", *options]
    report = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)
    return {
        (it["range"]["filename"], it["range"]["start"]["line"], it["severity"], it["code"], it["summary"])
        for it in report["diagnostics"]
    }


def measure(tfshape: str, file: Path) -> None:
    name, version = file.stem.split("_")
    ((source, schema),) = json.loads(file.read_text())["provider_schemas"].items()
    kinds = {"resource": schema["resource_schemas"], "data": schema["data_source_schemas"]}
    blocks = [declaration(keyword, ty, it["block"]) for keyword, types in kinds.items() for ty, it in types.items()]
    pin = f'terraform {{\nrequired_providers {{\n{name} = {{ source = "{source}", version = "{version}" }}\n}}\n}}'
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(blocks), TYPES_PER_MODULE):
            module = Path(folder, str(start))
            module.mkdir()
            lines = [line for block in blocks[start : start + TYPES_PER_MODULE] for line in block]
            (module / "main.tf").write_text("\n".join([pin, *lines, ""]))
        exact = {it[:2] for it in findings(tfshape, folder, "--schema", str(file.resolve()))}
        false = sorted(it for it in findings(tfshape, folder) if it[:2] not in exact)
    for _, _, severity, code, summary in false:
        print(f"{name} {version} {severity} {code}: {summary}", file=sys.stderr)
    uses = sum(line not in ("}", "locals {") for block in blocks for line in block)
    severities = Counter(it[2] for it in false)
    print(f"| {name} {version} | {uses:,} | {severities['error']} | {severities['warning']} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    print("| Release | Names used | False errors | False warnings |\n|---|---|---|---|")
    for path in sys.argv[2:]:
        measure(str(Path(sys.argv[1]).resolve()), Path(path))
