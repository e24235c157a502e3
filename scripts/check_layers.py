"""Checks that each folder of src/ includes only the folders on lower rows."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Lowest first, as in docs/architecture.md.
ROWS = [
    ["base"],
    ["arch"],
    ["object", "dwarf", "pclntab", "gsym"],
    ["module"],
    ["symbolize", "unwind", "query"],
    ["target"],
    ["value"],
    ["go"],
    ["inspect"],
    ["report"],
    ["crash", "debugger", "profile"],
    ["dap"],
    ["cli", "dropin"],
]
ROW_OF = {layer: number for number, row in enumerate(ROWS) for layer in row}
# The command's layers, which see only the library's public headers.
COMMAND = {"dap", "cli"}


def may_use(layer: str, used: str) -> bool:
    if used == layer:
        return True
    return (layer in COMMAND) == (used in COMMAND) and ROW_OF.get(used, len(ROWS)) < ROW_OF[layer]


def violations(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[chS]")):
        layer = path.relative_to(source).parts[0]
        if layer not in ROW_OF:
            yield f"{path}: {layer} is not a layer"
            continue
        for used in re.findall(r'^#\s*include "([^/"]+)/', path.read_text(), re.MULTILINE):
            if not may_use(layer, used):
                yield f"{path}: {layer} may not use {used}"


if __name__ == "__main__":
    default = Path(__file__).resolve().parent.parent / "src"
    sys.exit("\n".join(violations(Path(sys.argv[1]) if sys.argv[1:] else default)) or 0)
