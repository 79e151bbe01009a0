"""Jobs that have been known to grow faster than their input. Each gives the processor seconds that it takes at a size."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import generate
from client import BenchmarkError, Buffer, serve
from scenarios import NO_PROVIDERS

Job = Callable[[str, Path, int], float]


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def repeated(size: int, text: str) -> str:
    return "".join(text.replace("NUMBER", f"{n:05}") for n in range(size))


def run(tfshape: str, folder: Path, arguments: list[str], expected: str) -> float:
    """`expected` is what the command prints if it has done the whole job."""
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen([tfshape, *arguments, "--no-providers"], cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read()
    if expected not in printed:
        raise BenchmarkError(f"`tfshape {' '.join(arguments)}` did not print `{expected}`, but ends: {printed[-300:]}")
    return usage.ru_utime + usage.ru_stime


def files_with_findings(tfshape: str, folder: Path, size: int) -> float:
    mistake = 'resource "terraform_data" "r{}" {{\n  count = true\n}}\n'
    write(folder, {f"r{n}.tf": mistake.format(n) for n in range(size)})
    return run(tfshape, folder, ["check"], f"Found {size} errors")


def value_files(tfshape: str, folder: Path, size: int) -> float:
    write(folder, {"main.tf": 'variable "zones" {\n  type = list(string)\n}\n'})
    write(folder, {f"env/e{n}.tfvars": 'zones = "a"\n' for n in range(size)})
    return run(tfshape, folder, ["check"], f"Found {size} ")


def big_map(tfshape: str, folder: Path, size: int) -> float:
    entries = repeated(size, '    kNUMBER = { name = "nNUMBER" }\n')
    uses = repeated(size, 'output "oNUMBER" {\n  value = local.big[var.key].name\n}\n')
    write(folder, {"main.tf": f'variable "key" {{}}\nlocals {{\n  big = {{\n{entries}  }}\n}}\n{uses}'})
    return run(tfshape, folder, ["check"], "Found no problems")


def undeclared_variables(tfshape: str, folder: Path, size: int) -> float:
    write(folder, {"main.tf": repeated(size, 'output "oNUMBER" {\n  value = var.vNUMBER\n}\n')})
    return run(tfshape, folder, ["check"], f"Found {size} errors")


def template_calls(tfshape: str, folder: Path, size: int) -> float:
    call = 'output "oNUMBER" {\n  value = templatefile("${path.module}/long.tftpl", { name = "nNUMBER" })\n}\n'
    write(folder, {"long.tftpl": repeated(size, "line NUMBER of ${name}\n"), "main.tf": repeated(size, call)})
    return run(tfshape, folder, ["check"], "Found no problems")


def misspelt_arguments(tfshape: str, folder: Path, size: int) -> float:
    write(folder, {"main.tf": repeated(size, 'resource "terraform_data" "rNUMBER" {\n  inptu = "a"\n}\n')})
    return run(tfshape, folder, ["fix", "--unsafe"], f"Applied {size} fixes")


def verified_fixes(tfshape: str, folder: Path, size: int) -> float:
    mistake = 'resource "terraform_data" "rNUMBER" {\n  for_each = var.zones\n  input    = each.key\n}\n'
    variable = 'variable "zones" {\n  type    = list(string)\n  default = ["a", "b"]\n}\n'
    write(folder, {"main.tf": variable + repeated(size, mistake)})
    return run(tfshape, folder, ["fix"], f"Applied {size} fixes")


def terragrunt_units(tfshape: str, folder: Path, size: int) -> float:
    return run(tfshape, generate.units(folder, size), ["check"], f"Found no problems in {size + 20} modules")


def rename_with_callers(tfshape: str, folder: Path, size: int) -> float:
    child = 'variable "name" {}\n\nresource "terraform_data" "it" {\n  PROBE = var.name\n}\n'
    call = 'module "child" {\n  source = "../../child"\n  name   = "a"\n}\n'
    write(folder, {"child/main.tf": child} | {f"roots/r{n}/main.tf": call for n in range(size)})
    with serve([tfshape, "serve"], folder, NO_PROVIDERS) as server:
        buffer = Buffer(server, folder / "child" / "main.tf", child)
        server.settle()
        before = server.processor_seconds()
        params = {"textDocument": {"uri": buffer.uri}, "position": {"line": 0, "character": 11}, "newName": "title"}
        edit = server.request("textDocument/rename", params)[1] or {}
        if len(edit.get("changes") or edit.get("documentChanges") or []) != size + 1:
            raise BenchmarkError("the rename did not reach every caller")
        return server.processor_seconds() - before


# Each with its smaller size.
JOBS: dict[str, tuple[Job, int]] = {
    "`check`: files that each have a finding": (files_with_findings, 500),
    "`check`: value files that each have a finding": (value_files, 500),
    "`check`: keys of a map, and as many uses": (big_map, 1000),
    "`check`: undeclared variables": (undeclared_variables, 1000),
    "`check`: lines of a template, and as many calls": (template_calls, 200),
    "`check`: Terragrunt units that include one root": (terragrunt_units, 200),
    "`fix --unsafe`: misspelt arguments": (misspelt_arguments, 1000),
    "`fix`: safe fixes in one module, verified": (verified_fixes, 1000),
    "Rename of a variable: callers": (rename_with_callers, 200),
}
