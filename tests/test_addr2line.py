"""`clew addr2line` beside GNU addr2line, byte for byte."""

import re
import subprocess

import pytest
from support import CLEW, build, clew, code_addresses, run, symbols
from tool_support import SHAPES, assert_same_text, clew_called, converse, function_addresses


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("gnu") / "a.out", "g++", "-O1", "-g", *SHAPES)


@pytest.fixture(scope="module")
def addresses(program):
    """Those without a discriminator, which GNU also repeats on the lines of the callers."""
    words = [hex(address) for address in code_addresses(program)]
    places = run("addr2line", "-e", program, *words).stdout.splitlines()
    names = run("addr2line", "-fe", program, *words).stdout.splitlines()[::2]
    # GNU also names a function that has no linkage name by the symbol, even if it is inlined.
    return ["0"] + [
        word
        for word, place, name in zip(words, places, names)
        if "discriminator" not in place and not name.startswith("_ZZ4main")
    ]


def assert_as_gnu(*arguments, **options):
    ours = clew("addr2line", *arguments, **options).stdout
    assert_same_text(ours, run("addr2line", *arguments, **options).stdout)
    return ours


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-a",
        "-f",
        "-i",
        "-p",
        "-s",
        "-fC",
        "-aip",
        "-afipsC",
        "--addresses --functions --inlines --pretty-print --basenames --demangle",
        "--func --demangle=gnu-v3 --recurse-limit",
        "-fC --demangle=none",
        "-fCr --no-recurse-limit -R",
        "-f --target=elf64-little",
    ],
)
def test_options(program, addresses, options):
    assert "shapes.cpp:" in assert_as_gnu(*options.split(), *addresses, cwd=program.parent)


def test_discriminator(program):
    loop = build(program.parent / "busy", "gcc", "-O0", "-g", "tools/busy.c")
    words = map(hex, function_addresses(loop, "main"))
    assert "(discriminator " in assert_as_gnu("-e", loop, *words)


def test_32_bit_addresses(tmp_path):
    flags = ["-m32", "-g", "-shared", "-nostdlib", "-fPIC"]
    library = build(tmp_path / "helper.so", "gcc", *flags, "dwarf/helper.c")
    address = symbols(library)["helper"][0]
    assert "helper.c" in assert_as_gnu("-afe", library, hex(address), hex(address + (1 << 32)))


def test_odd_lines(program):
    main = symbols(program)["main"][0]
    lines = ["", " ", ",", f"{main:x}", f"0X{main:X}", f"  {main:x}", f"{main:x}\r", f"{main:x}zz"]
    lines += ["0x", "0x0x1", "nonsense", "food", "+4", "f" * 20, f"{main:x} 0", f"{main:x}"]
    assert assert_as_gnu("-afe", program, input="\n".join(lines)).count("main\n") == 7


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_sentinel_of_perf_is_unknown_despite_a_symbol_at_0(tmp_path, linker):
    (tmp_path / "header.c").write_text("extern char __ehdr_start; char *header = &__ehdr_start;\n")
    flags = ["-shared", "-fPIC", f"-fuse-ld={linker}"]
    library = build(tmp_path / "header.so", "clang-22", *flags, tmp_path / "header.c")
    assert symbols(library)["__ehdr_start"][0] == 0
    assert assert_as_gnu("-ife", library, input=",\n10\n") == "??\n??:0\n" * 2


def test_symbol_and_offset(program):
    lines = ["main", "main+4", "main + 0x10", "main+010", "main\r", "main junk", "absent+5"]
    lines += ["_Z10other_uniti+2", "other_unit(int)+2", "geometry::Box::Box()", "add+1"]
    assert assert_as_gnu("-afe", program, input="\n".join(lines)).count("??:0") == 2


def test_offsets_in_a_section(tmp_path, program):
    text = int(re.search(r"\.text +PROGBITS +(\w+)", run("readelf", "-SW", program).stdout)[1], 16)
    offset = hex(symbols(program)["main"][0] - text)
    assert "main" in assert_as_gnu("-afe", program, "-j", ".text", offset, "0x100000")
    assert "main" not in assert_as_gnu("-fe", program, "--section=.init", hex(text))
    unlinked = build(tmp_path / "a.o", "gcc", "-g", "-c", "-ffunction-sections", "dwarf/calls.c")
    assert "in_blocks" in assert_as_gnu("-afe", unlinked, "-j", ".text.in_blocks", "4", "0x10000")


def test_options_from_files(tmp_path, program):
    (tmp_path / "a name").symlink_to(program)
    (tmp_path / "outer").write_text("-a\n  @inner '-f' main")
    (tmp_path / "inner").write_text('-e a\\ "name" @empty')
    (tmp_path / "empty").write_text("")
    assert "main\n" in assert_as_gnu("@outer", "@absent", cwd=tmp_path)
    (tmp_path / "loop").write_text("@loop")
    done = clew("addr2line", "@loop", cwd=tmp_path, check=False)
    assert done.returncode == 2 and "includes itself" in done.stderr


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ("-e absent", 1, "absent: cannot open"),
        ("-j .absent", 1, "cannot find section .absent"),
        ("--demangle=cobol", 2, "unknown demangling style"),
        ("-x", 2, "--help"),
    ],
)
def test_failures(program, arguments, status, message):
    done = clew("addr2line", *arguments.split(), "0", cwd=program.parent, check=False)
    assert (done.returncode, done.stdout) == (status, "") and message in done.stderr


def test_help_and_version():
    assert "--section" in clew("addr2line", "-H").stdout
    assert "GNU addr2line" in clew("addr2line", "--version").stdout


def test_each_line_down_a_pipe_is_answered_at_once(tmp_path, program, addresses):
    requests = [f"{address}\n,\n" for address in addresses[-5:]]
    ours, theirs = [
        converse([tool, "-e", program, "-i", "-f"], requests, "??\n??:0\n")
        for tool in (clew_called("x86_64-linux-gnu-addr2line", tmp_path), "addr2line")
    ]
    assert ours == theirs


def test_batch_larger_than_the_input_buffer(program, addresses):
    lines = "".join(f"{address}\n" for address in addresses)
    once = run("addr2line", "-ase", program, input=lines).stdout
    times = (1 << 20) // len(lines) + 2
    assert_same_text(clew("addr2line", "-ase", program, input=lines * times).stdout, once * times)


def test_full_disk_is_a_failure(program):
    with open("/dev/full", "wb") as full:
        command = [CLEW, "addr2line", "-e", program, "0"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 1 and b"No space left" in done.stderr
