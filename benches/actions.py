"""How long an editor waits for an edit that is verified under all of a module's callers."""

from pathlib import Path
from statistics import median

from client import BenchmarkError, Buffer, serve
from scenarios import NO_PROVIDERS, Figures, main_file

PLANTED = 'resource "terraform_data" "probe" {\n  count = true\n  input = "text"\n  PROBE = 1\n}\n'


def verified(tfshape: str, module: Path, runs: int) -> Figures:
    path = main_file(module)
    with serve([tfshape, "serve"], module, NO_PROVIDERS) as server:
        buffer = Buffer(server, path, PLANTED + path.read_text())
        server.settle()

        def seconds(kind: str, line: int) -> float:
            buffer.keystroke()
            server.settle()
            cursor = {"line": line, "character": 11}
            context = {"diagnostics": [], "only": [kind]}
            params = {"textDocument": {"uri": buffer.uri}, "range": {"start": cursor, "end": cursor}, "context": context}
            taken, actions = server.request("textDocument/codeAction", params)
            if len(actions or []) < 2 or not all("edit" in action for action in actions):
                raise BenchmarkError(f"the server does not offer both actions of the kind {kind}")
            return taken

        kinds = {"A quick fix": ("quickfix", 1), "Both extractions": ("refactor.extract", 2)}
        return {
            f"{name}, verified, median, ms": median(seconds(*place) for _ in range(2 * runs)) * 1000
            for name, place in kinds.items()
        }
