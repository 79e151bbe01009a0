"""What is measured. Each scenario gives figures by name; a name ends with its unit."""

import math
import os
import re
import subprocess
import time
from pathlib import Path
from statistics import median

import generate
from client import BenchmarkError, Buffer, Json, serve

Figures = dict[str, float]

NO_PROVIDERS: Json = {"runProviders": False}
TYPING_PAUSE_SECONDS = 0.2
LOCAL_SOURCE = re.compile(r'^\s*source\s*=\s*"(\.\.?/[^"]*)"', re.MULTILINE)
RESOURCE = re.compile(r'^resource ".*\{\n', re.MULTILINE)


def p95_ms(seconds: list[float]) -> float:
    return sorted(seconds)[math.ceil(0.95 * len(seconds)) - 1] * 1000


def typing(buffer: Buffer, keystrokes: int) -> float:
    """The 95th percentile in milliseconds. A pause lets the processor's caches go cold, as they do for a user."""
    times = []
    for _ in range(keystrokes):
        time.sleep(TYPING_PAUSE_SECONDS)
        times.append(buffer.keystroke())
    return p95_ms(times)


def with_unknown_argument(path: Path) -> str:
    """Plants the mistake in the first resource, so that each edit moves nearly the whole file."""
    return RESOURCE.sub(lambda header: header[0] + "  PROBE = 1\n  \n", path.read_text(), count=1)


def main_file(module: Path) -> Path:
    files = [path for path in module.glob("*.tf") if RESOURCE.search(path.read_text())]
    if not files:
        raise BenchmarkError(f"{module} has no .tf file with a resource in it")
    return max(files, key=lambda path: path.stat().st_size)


def command(arguments: list[str], folder: Path, runs: int, statuses: tuple[int, ...] = (0,)) -> tuple[float, float]:
    """The median milliseconds and the peak megabytes of a command that must succeed, after one run to warm caches."""
    times, peaks = [], []
    for _ in range(runs + 1):
        started = time.perf_counter()
        process = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        times.append((time.perf_counter() - started) * 1000)
        peaks.append(usage.ru_maxrss * 1024 / 1e6)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            raise BenchmarkError(f"`{' '.join(arguments)}` fails in {folder}. Is the module valid and initialised?")
    return median(times[1:]), max(peaks[1:])


def editing(server_command: list[str], options: Json | None, module: Path, runs: int) -> Figures:
    path = main_file(module)
    text, starts = with_unknown_argument(path), []
    for _ in range(runs):
        with serve(server_command, module, options) as server:
            starts.append(Buffer(server, path, text).first_diagnostic)
    with serve(server_command, module, options) as server:
        buffer = Buffer(server, path, text)
        server.settle()
        names = buffer.place_after("var.")
        return {
            "Start to first diagnostic, ms": median(starts) * 1000,
            "Keystroke to diagnostics, p95, ms": typing(buffer, 20 * runs),
            "Completion in a body, median, ms": median(buffer.ask("completion", 1, 2) for _ in range(20 * runs)) * 1000,
            "Completion after `var.`, median, ms": median(buffer.ask("completion", *names) for _ in range(20 * runs))
            * 1000,
            "Hover, median, ms": median(buffer.ask("hover", -1, 12) for _ in range(20 * runs)) * 1000,
            "Server's peak memory, MB": server.megabytes(),
        }


def without_reuse(tfshape: str, module: Path, runs: int) -> Figures:
    """The dearest keystroke: renaming a provider changes what every declaration rests on."""
    path = main_file(module)
    with serve([tfshape, "serve"], module, NO_PROVIDERS) as server:
        buffer = Buffer(server, path, 'provider "PROBE" {}\n' + path.read_text())
        server.settle()
        return {"Keystroke that leaves nothing to reuse, p95, ms": typing(buffer, 10 * runs)}


def with_findings(tfshape: str, module: Path, runs: int) -> Figures:
    """Every finding has a fix, and each edit moves them all."""
    path = main_file(module)
    unused = "".join(f'locals {{\n  spare_{n} = {n}\n}}\n' for n in range(100))
    wrong = "".join(f'resource "terraform_data" "wrong_{n}" {{\n  count = true\n}}\n' for n in range(100))
    variables = "".join(f'variable "spare_{n}" {{\n  type = string\n}}\n' for n in range(200))
    figures = {}
    for name, planted in [("200 unused variables", variables), ("100 errors and 100 hints", unused + wrong)]:
        with serve([tfshape, "serve"], module, NO_PROVIDERS) as server:
            buffer = Buffer(server, path, with_unknown_argument(path) + planted)
            server.settle()
            figures[f"Keystroke with {name}, p95, ms"] = typing(buffer, 20 * runs)
            if buffer.diagnostics <= 200:
                raise BenchmarkError(f"the server shows {buffer.diagnostics} diagnostics beside {name}")
    return figures


def warm_provider(tfshape: str, module: Path, runs: int) -> Figures:
    """Only the aws provider itself can tell that this is no address range."""
    path = main_file(module)
    text = 'resource "aws_vpc" "probe" {\n  cidr_block = "PROBE"\n}\n' + path.read_text()
    with serve([tfshape, "serve"], module, None) as server:
        buffer = Buffer(server, path, text)
        server.settle()
        return {"Keystroke to the provider's diagnostic, p95, ms": p95_ms([buffer.keystroke() for _ in range(4 * runs)])}


def repository(tfshape: str, scratch: Path, runs: int) -> Figures:
    small, large = scratch / "small", scratch / "large"
    generate.repository(small, 200)
    path = generate.repository(large, 2000)
    check = [tfshape, "check", "--no-providers"]
    (small_time, small_peak), (large_time, large_peak) = command(check, small, runs), command(check, large, runs)
    with serve([tfshape, "serve"], large, NO_PROVIDERS) as server:
        buffer = Buffer(server, path, with_unknown_argument(path))
        # An answer about the last module shows that all are indexed.
        server.settle()
        if not server.request("workspace/symbol", {"query": "group_19999"})[1]:
            raise BenchmarkError("the server did not index the repository")
        return {
            "`check` on 2,000 modules, 500,000 lines, ms": large_time,
            "Its peak memory, MB": large_peak,
            "Its time against 200 modules, times": large_time / small_time,
            "Its memory against 200 modules, times": large_peak / small_peak,
            "The server there: first diagnostic, ms": buffer.first_diagnostic * 1000,
            "Memory once indexed, MB": server.megabytes("VmRSS"),
            "Processor time in 5 idle seconds, ms": server.processor_seconds_during(5) * 1000,
        }


def large_plan(tfshape: str, scratch: Path, runs: int) -> Figures:
    preview = [tfshape, "preview", "--no-providers"]
    small, large = (generate.instances(scratch / f"plan{modules}", modules) for modules in (50, 500))
    if "Preview: 10000 to add." not in subprocess.run(preview, cwd=large, capture_output=True, text=True, check=True).stdout:
        raise BenchmarkError("the preview does not have all 10,000 instances")
    (small_time, _), (large_time, large_peak) = (command(preview, folder, runs) for folder in (small, large))
    return {
        "`preview` of 10,000 instances in 500 module instances, ms": large_time,
        "Its peak memory, MB": large_peak,
        "Its time against 1,000 in 50, times": large_time / small_time,
    }


def units(tfshape: str, scratch: Path, runs: int) -> Figures:
    check = [tfshape, "check", "--no-providers"]
    milliseconds, peak = command(check, generate.units(scratch / "units", 1000), runs)
    return {"`check` of 1,000 Terragrunt units that include one root, ms": milliseconds, "Peak memory with them, MB": peak}


def planning(tfshape: str, terraform: str | None, root: Path, runs: int) -> Figures:
    """The root must hold a test file that plans it with mock providers."""
    commands = {f"`tfshape {name}`": [tfshape, name, "--no-providers"] for name in ("preview", "check")}
    commands |= {"`terraform test`": [terraform, "test"]} if terraform else {}
    figures = {f"{name}, ms": command(arguments, root, runs)[0] for name, arguments in commands.items()}
    return figures | typing_to_plan(tfshape, root, runs)


def typing_to_plan(tfshape: str, root: Path, runs: int) -> Figures:
    """Each file is an unsaved buffer, with a key that only a plan knows to be absent."""
    sources = (LOCAL_SOURCE.findall(path.read_text()) for path in sorted(root.glob("*.tf")))
    children = [(root / source).resolve() for found in sources for source in found]
    if not children:
        raise BenchmarkError(f"{root} calls no local module")
    lookup = 'output "probe" {{\n  value = {{ a = 1 }}[{}]\n}}\n'.format
    figures = {}
    for name, path, text in [
        ("a tfvars file", root / "probe.auto.tfvars", 'probe = "PROBE"\n'),
        ("a child module", children[0] / "probe.tf", lookup('"${path.root}PROBE"')),
    ]:
        with serve([tfshape, "serve"], Path(os.path.commonpath([root, children[0]])), NO_PROVIDERS) as server:
            reader = 'variable "probe" {\n  default = "a"\n}\n' + lookup("var.probe")
            document = {"uri": (root / "probe.tf").as_uri(), "languageId": "terraform", "version": 1, "text": reader}
            server.send(method="textDocument/didOpen", params={"textDocument": document})
            buffer = Buffer(server, path, text)
            server.settle()
            figures[f"Keystroke in {name} to the plan's finding, p95, ms"] = typing(buffer, 10 * runs)
    return figures


def large_files(tfshape: str, scratch: Path, runs: int) -> Figures:
    code = generate.module(scratch / "code", 50_000, generate.AWS)
    values = generate.values(scratch / "values", 20_000)
    as_json = generate.json_module(scratch / "json", 5_000)
    figures = {}
    for name, path, text in [
        ("50,000-line file", code, with_unknown_argument(code)),
        ("JSON file of 5,000 resources", as_json, as_json.read_text().replace('"cidr_block"', '"PROBE": 1, "cidr_block"', 1)),
        ("20,000-key tfvars map", values, values.read_text().replace("{\n", '{\n  PROBE = "text"\n')),
    ]:
        with serve([tfshape, "serve"], path.parent, NO_PROVIDERS) as server:
            buffer = Buffer(server, path, text)
            server.settle()
            figures[f"Keystroke in a {name}, p95, ms"] = typing(buffer, 10 * runs)
    dearest = without_reuse(tfshape, code.parent, runs)
    return figures | {f"In the 50,000-line file: {name}": value for name, value in dearest.items()}


def many_edits(tfshape: str, scratch: Path, _runs: int) -> Figures:
    path = generate.module(scratch / "edited", 1000, generate.AWS)
    figures = {}
    with serve([tfshape, "serve"], path.parent, NO_PROVIDERS) as server:
        buffer = Buffer(server, path, with_unknown_argument(path))
        for edits in range(1, 10_001):
            buffer.keystroke()
            if edits in (1000, 10_000):
                figures[f"Memory after {edits:,} edits, MB"] = server.megabytes("VmRSS")
    return figures
