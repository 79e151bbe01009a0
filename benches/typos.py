#!/usr/bin/env python3
"""Plants one typo in each block of a provider, in a copy of a repository, and counts what `check` makes of them.

Usage: benches/typos.py TFSHAPE PROVIDER REPOSITORY...

Two letters are swapped in one of a block's arguments, or in its type if it has none. The cache is empty, so only the
bundle serves. The exit status is 1 if a typo is neither reported nor in a block that `coverage` lists.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

META = {"count", "for_each", "provider", "depends_on"}
HEREDOC_OR_COMMENT = re.compile(
    r'"(?:[^"\\\n]|\\.)*"|(?:#|//)[^\n]*|(/\*.*?\*/|<<-?(\w+)\r?\n.*?^\s*\2\s*$)', re.DOTALL | re.MULTILINE
)


class Typo(NamedTuple):
    filename: str
    address: str
    line: int
    word: str


def swapped(word: str, start: int, dice: random.Random) -> str:
    places = [at for at in range(start, len(word) - 1) if word[at] != word[at + 1] and word[at : at + 2].isalpha()]
    at = dice.choice(places) if places else None
    return word + word[-1] if at is None else word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def plant(path: Path, filename: str, provider: str, dice: random.Random) -> Iterator[Typo]:
    text = path.read_text()
    code = HEREDOC_OR_COMMENT.sub(lambda found: re.sub(r"\S", "~", found[0]) if found[1] else found[0], text)
    block = rf'^(resource|data) +"({provider}_\w+)" +"([^"]+)" *\{{(?:[^\n]*\}}[^\n]*$|.*?^\}})'
    for found in reversed(list(re.finditer(block, code, re.DOTALL | re.MULTILINE))):
        arguments = re.compile(r"^  (\w+) *=", re.MULTILINE).finditer(code, *found.span())
        spans = [argument.span(1) for argument in arguments if argument[1] not in META]
        start, end = dice.choice(spans) if spans else found.span(2)
        word = swapped(text[start:end], 0 if spans else len(provider) + 1, dice)
        text = text[:start] + word + text[end:]
        address = f"{'data.' if found[1] == 'data' else ''}{found[2] if spans else word}.{found[3]}"
        yield Typo(filename, address, text.count("\n", 0, start) + 1, word)
    path.write_text(text)


def check(tfshape: str, top: Path) -> dict[str, Any]:
    environment = {**os.environ, "TFSHAPE_CACHE_DIR": str(top.with_name("cache"))}
    command = [tfshape, "check", "--format", "json"]
    return json.loads(subprocess.run(command, cwd=top, env=environment, stdout=subprocess.PIPE, check=False).stdout)


def measure(tfshape: str, provider: str, repository: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        top, dice = Path(scratch, "copy"), random.Random(1)
        shutil.copytree(repository, top, symlinks=True, ignore=shutil.ignore_patterns(".git", ".terraform"))
        files = [path for path in sorted(top.rglob("*.tf")) if path.is_file() and not path.is_symlink()]
        typos = [typo for path in files for typo in plant(path, str(path.relative_to(top)), provider, dice)]
        report = check(tfshape, top)
    said: dict[tuple[str, int], str] = {}
    for diagnostic in report["diagnostics"]:
        place = (diagnostic["range"]["filename"], diagnostic["range"]["start"]["line"])
        said[place] = said.get(place, "") + diagnostic["summary"]
    listed = {(item["filename"], item["address"]) for gap in report["coverage"]["gaps"] for item in gap["items"]}
    missed = [typo for typo in typos if f"`{typo.word}`" not in said.get((typo.filename, typo.line), "")]
    silent = [typo for typo in missed if not {(typo.filename, typo.address), (typo.filename, None)} & listed]
    found = len(typos) - len(missed)
    print(
        f"{repository.name}: {found} of {len(typos)} reported ({found / len(typos):.1%}), "
        f"{len(missed) - len(silent)} in coverage, {len(silent)} in neither"
    )
    for typo in silent:
        print(f"  {typo.filename}:{typo.line} {typo.word}")
    return len(silent)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    binary = str(Path(sys.argv[1]).resolve())
    sys.exit(int(sum(measure(binary, sys.argv[2], Path(repository)) for repository in sys.argv[3:]) > 0))
