"""How long an editor waits for an edit that is verified under all of a module's callers."""

import re
from pathlib import Path
from statistics import median

from client import BenchmarkError, Buffer, serve
from scenarios import NO_PROVIDERS, Figures, main_file

PLANTED = 'resource "terraform_data" "probe" {\n  count = true\n  input = "text"\n  PROBE = 1\n}\n'
OWN_STRING = re.compile(r'^resource (?!.*"probe").*\n(?:(?!\}).*\n)*?  \w+ += "([^"$]+)"$', re.MULTILINE)


def verified(tfshape: str, module: Path, runs: int) -> Figures:
    path = main_file(module)
    with serve([tfshape, "serve"], module, NO_PROVIDERS) as server:
        text = PLANTED + path.read_text()
        buffer = Buffer(server, path, text)
        server.settle()

        def seconds(kind: str, line: int, column: int, least: int) -> float:
            buffer.keystroke()
            server.settle()
            cursor = {"line": line, "character": column}
            context = {"diagnostics": [], "only": [kind]}
            params = {"textDocument": {"uri": buffer.uri}, "range": {"start": cursor, "end": cursor}, "context": context}
            taken, actions = server.request("textDocument/codeAction", params)
            if len(actions or []) < least or not all("edit" in action for action in actions):
                raise BenchmarkError(f"the server offers fewer than {least} actions of the kind {kind}")
            return taken

        kinds = {"A quick fix": ("quickfix", 1, 11, 2), "Both extractions": ("refactor.extract", 2, 11, 2)}
        # The others lie in a resource that nothing reads, so their plans are small.
        if string := OWN_STRING.search(text):
            before = text[: string.start(1)]
            place = (before.count("\n"), len(before.rpartition("\n")[2]))
            kinds["Extraction of the first string in the module's own resources"] = ("refactor.extract", *place, 1)
        return {
            f"{name}, verified, median, ms": median(seconds(*place) for _ in range(2 * runs)) * 1000
            for name, place in kinds.items()
        }
