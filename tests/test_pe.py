"""PE images with DWARF. COFF objects are in test_unlinked.py."""

import pytest
from file_support import (
    MAIN,
    TALLY,
    build_tally,
    has_inlines,
    line_addresses,
    names,
)
from support import build, llvm_frames, our_frames, run

MINGW = "x86_64-w64-mingw32-gcc"
OBJCOPY = "x86_64-w64-mingw32-objcopy"
EXPORTS = ["add_squares", "do_nothing", "add_cubes"]


def symbol_addresses(path):
    """llvm-nm leaves out gcc's static functions."""
    rows = (row.split() for row in run("nm", "--defined-only", path).stdout.splitlines())
    return {name: int(address, 16) for address, _, name in rows}


def own_lines(path):
    """The addresses of lines in tally.c, and LLVM's answers."""
    addresses = line_addresses(path)
    pairs = [p for p in zip(addresses, llvm_frames(path, addresses)) if "tally.c" in p[1][-1][1]]
    addresses, answers = map(list, zip(*pairs))
    assert has_inlines(answers)
    return addresses, answers


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return build_tally(tmp_path_factory.mktemp("image") / "app.exe", MINGW, "-fno-ipa-sra")


def test_image_from_mingw(image):
    addresses, answers = own_lines(image)
    assert our_frames(image, addresses) == answers


def test_image_with_a_debug_link(tmp_path, image):
    addresses, answers = own_lines(image)
    debug, stripped = tmp_path / "app.debug", tmp_path / "app.exe"
    run(OBJCOPY, "--only-keep-debug", "--compress-debug-sections", image, debug)
    run(OBJCOPY, "--strip-all", f"--add-gnu-debuglink={debug}", image, stripped)
    assert our_frames(stripped, addresses) == answers


def test_symbols_alone_even_if_they_fill_their_field(tmp_path):
    path = build_tally(tmp_path / "app.exe", MINGW, "-g0", "-O0", "-Dadd_cubes=eight_ch")
    starts = symbol_addresses(path)
    wanted = ["main", "eight_ch", "add_squares", "hidden_square"]
    assert names(our_frames(path, [starts[name] + 1 for name in wanted])) == wanted


def test_exports_of_a_stripped_library_name_only_their_own_code(tmp_path):
    library = build(tmp_path / "tally.dll", MINGW, "-shared", MAIN, TALLY)
    starts = symbol_addresses(library)
    run(OBJCOPY, "--strip-all", library)
    assert starts["main"] < starts["hidden_square"]
    addresses = [starts[name] + 1 for name in [*EXPORTS, "hidden_square"]]
    assert names(our_frames(library, addresses)) == [*EXPORTS, "??"]
