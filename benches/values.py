"""How long an editor waits for values, in a module that its examples call."""

import re
from pathlib import Path
from statistics import median

from client import BenchmarkError, Buffer, Server, serve
from scenarios import (
    LOCAL_SOURCE,
    NO_PROVIDERS,
    Figures,
    main_file,
    p95_ms,
    with_unknown_argument,
)

REFERENCE = re.compile(r"^[^#\n]*?= [^#\"\n]*?\b((?:var|local|each|count|module)\.)", re.MULTILINE)


def places(text: str) -> list[dict[str, int]]:
    """The name in the first reference of each argument."""
    return [
        {"line": text.count("\n", 0, found.end()), "character": found.end() - found.start()}
        for found in REFERENCE.finditer(text)
    ]


def hover(server: Server, path: Path, position: dict[str, int]) -> float:
    seconds, answer = server.request("textDocument/hover", {"textDocument": {"uri": path.as_uri()}, "position": position})
    if not re.search(r"^(Value|It has no value)", (answer or {}).get("contents", {}).get("value", ""), re.MULTILINE):
        raise BenchmarkError(f"the hover at line {position['line'] + 1} of {path} has no values")
    return seconds


def hovering(tfshape: str, module: Path, runs: int) -> Figures:
    path = main_file(module)
    text = with_unknown_argument(path)
    spots = places(text)
    callers = [file for file in sorted(module.glob("examples/*/main.tf")) if LOCAL_SOURCE.search(file.read_text())]
    if not spots:
        raise BenchmarkError(f"{path} has no reference to hover on")
    with serve([tfshape, "serve"], module, NO_PROVIDERS) as server:
        buffer = Buffer(server, path, text)
        screen = {"start": {"line": spots[0]["line"], "character": 0}, "end": {"line": spots[0]["line"] + 200, "character": 0}}
        first, hints = [], []
        for _ in range(2 * runs):
            buffer.keystroke()
            server.settle()
            first.append(hover(server, path, spots[0]))
            hints.append(server.request("textDocument/inlayHint", {"textDocument": {"uri": buffer.uri}, "range": screen})[0])
        own = [hover(server, path, spot) for spot in spots[:: 1 + len(spots) // (200 * runs)]]
        figures = {
            "Hover with values, median, ms": median(own) * 1000,
            "The same, p95, ms": p95_ms(own),
            "The first after a keystroke, which plans every caller, median, ms": median(first) * 1000,
            "Inlay hints of 200 lines after that, median, ms": median(hints) * 1000,
        }
        in_callers = [hover(server, file, spot) for file in callers for spot in places(file.read_text())]
        if in_callers:
            figures[f"Hover with values in its {len(callers)} examples, median, ms"] = median(in_callers) * 1000
        return figures
