"""`clew symbolizer` beside llvm-symbolizer, byte for byte."""

import json
import os
import random
import re
import shutil
import subprocess

import pytest
from support import CLEW, PROGRAMS, build, clew, code_addresses, run, symbols
from tool_support import (
    CALLS,
    SHAPES,
    assert_same_text,
    clew_called,
    converse,
    function_addresses,
    source_line,
)

LLVM = "llvm-symbolizer-22"
VARIABLES = "tools/variables.cpp"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds three programs, and a debug folder that has `calls` under its build id."""
    path = tmp_path_factory.mktemp("llvm")
    # From relative names, since LLVM's --basenames leaves absolute ones whole.
    for name, command in {
        "calls": ["clang-22", "-O2", "-Wl,--build-id=0xabcdef0123456789", *CALLS],
        "shapes": ["clang++-22", "-O2", "-fdebug-info-for-profiling", *SHAPES],
        "variables": ["clang++-22", VARIABLES],
    }.items():
        run(*command, "-g", "-o", path / name, cwd=PROGRAMS)
    (path / "debug/.build-id/ab").mkdir(parents=True)
    shutil.copy(path / "calls", path / "debug/.build-id/ab/cdef0123456789.debug")
    return path


@pytest.fixture(scope="module")
def code_requests(folder):
    """Every address of two programs, interleaved."""
    names = ["calls", "variables"]
    lines = [f"{name} {address:#x}" for name in names for address in code_addresses(folder / name)]
    random.Random(1).shuffle(lines)
    return lines + ["calls 0"]


def assert_as_llvm(folder, arguments, lines=(), **options):
    text = "".join(f"{line}\n" for line in lines)
    words = arguments.split() if isinstance(arguments, str) else arguments
    ours = clew("symbolizer", *words, input=text, cwd=folder, **options)
    theirs = run(LLVM, *words, input=text, cwd=folder, **options)
    assert_same_text(ours.stdout, theirs.stdout)
    assert ours.returncode == theirs.returncode
    return ours.stdout


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-aps",
        "--verbose",
        "--verbose --no-inlines --print-address",
        "--output-style=GNU --addresses --pretty-print",
        "--output-style=GNU --no-inlines --verbose",
        "--output-style=JSON",
        "--output-style=JSON -p --inlining=false --no-demangle",
        "--inlining -demangle=false --functions=linkage --default-arch=x86_64",
        "-f=short --basenames",
        "--functions=short --no-inlines",
        "--functions=none -p",
        "--print-source-context-lines=3",
        "--print-source-context-lines=4 --output-style=GNU",
        "--skip-line-zero",
        "--skip-line-zero --output-style=GNU",
        "--skip-line-zero --output-style=JSON",
        "--skip-line-zero --verbose",
        "--relative-address --no-untag-addresses --no-debuginfod --cache-size=0 --disable-gsym",
    ],
)
def test_code(folder, code_requests, options):
    output = assert_as_llvm(folder, options, code_requests)
    assert "calls.h" in output and "variables.cpp" in output
    assert ("pproximate" in output) == ("--skip-line-zero" in options)


def test_source_context_in_json(folder, code_requests):
    arguments = ["--output-style=JSON", "--print-source-context-lines=2", *code_requests[:40]]
    ours = json.loads(clew("symbolizer", *arguments, cwd=folder).stdout)
    assert ours == json.loads(run(LLVM, *arguments, cwd=folder).stdout)
    assert " >: " in str(ours)


@pytest.mark.parametrize("style", ["--output-style=GNU", "--output-style=JSON", "--verbose"])
def test_cxx_names_and_discriminators(folder, style):
    lines = map(hex, code_addresses(folder / "shapes"))
    assert "geometry::Box::area() const" in assert_as_llvm(folder, f"-e shapes {style}", lines)


def test_names_relative_to_the_compilation_folder(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/one.h").write_text("static int one(void) { return 1; }\n")
    (tmp_path / "main.c").write_text('#include "src/one.h"\nint main(void) { return one(); }\n')
    run("clang-22", "-g", "main.c", cwd=tmp_path)
    output = assert_as_llvm(tmp_path, "--obj=a.out --relativenames --verbose main one")
    assert "Filename: main.c" in output and "src/one.h" in output


def test_stripped_library_is_named_by_its_exports_then_by_its_debug_file(tmp_path):
    flags = ["-O2", "-g", "-shared", "-fPIC", "-Wl,--defsym=public_name=helper"]
    library = build(tmp_path / "lib.debug", "gcc", *flags, *CALLS)
    run("objcopy", "-S", "--add-gnu-debuglink=lib.debug", library, "lib.so", cwd=tmp_path)
    names = ["helper", "with_cold_path.cold"]
    addresses = [a for n in names for a in function_addresses(library, n)]
    assert "with_cold_path\n" in assert_as_llvm(tmp_path, "-e lib.so", map(hex, addresses))


def test_adjusted_addresses(folder):
    address = symbols(folder / "calls")["helper"][0] + 0x5000
    assert "helper.c" in assert_as_llvm(folder, f"-a -e=calls --adjust-vma 0x5000 {address}")


@pytest.mark.parametrize("options", ["", "-ap --no-demangle", "--output-style=JSON"])
def test_data(folder, options):
    table = symbols(folder / "variables")
    names = ["table", "_ZL6hidden", "_ZN6counts5totalE", "_ZZ6localsiR4PairE5calls", "main"]
    lines = [f"DATA {table[name][0] + i}" for name in names for i in (0, 3)] + ["DATA 0"]
    assert "total" in assert_as_llvm(folder, f"-e variables {options}", lines)


@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5", "-gsplit-dwarf -g"])
def test_data_that_gcc_declares(tmp_path, flags):
    """LLVM finds no declaration for these, so the source is the oracle."""
    program = build(tmp_path / "variables", "g++", *flags.split(), VARIABLES)
    address = symbols(program)["_ZN6counts5totalE"][0]
    answer = clew("symbolizer", "-e", program, f"DATA {address + 7}").stdout.splitlines()
    assert answer[:2] == ["counts::total", f"{address} 8"]
    assert "long total" in source_line(answer[2])


def frame_request(library, command):
    """Builds the library, and returns the request for its function with many variables."""
    unit = build(library.with_suffix(".o"), *command.split(), "-fPIC", "-c", VARIABLES)
    build(library, "ld.lld-22", "-shared", unit)
    return f"FRAME {symbols(library)['_Z6localsiR4Pair'][0]}"


@pytest.mark.parametrize(
    "command",
    [
        "g++ -gdwarf-4",
        "g++ -gdwarf-4 -O2",
        "clang++-22 -g",
        "clang++-22 -gdwarf-4 -O2",
        "clang++-22 -gdwarf-5 -O2",
        "clang++-22 -g -O1 --target=aarch64-linux-gnu -fsanitize=hwaddress",
    ],
)
def test_frame(tmp_path, command):
    lines = [frame_request(tmp_path / "variables.so", command), "FRAME 0"]
    output = assert_as_llvm(tmp_path, "-e variables.so", lines)
    assert_as_llvm(tmp_path, "-e variables.so --output-style=JSON", lines)
    tag = r"\d+" if "hwaddress" in command else r"\?\?"
    assert re.search(rf"\nmatrix\n.*\n-?\d+ 30 {tag}\n", output)


@pytest.mark.parametrize("version", [4, 5])
def test_frame_in_a_split_unit(tmp_path, version):
    """LLVM finds no variables there, so it reads the same code built whole."""
    command = f"clang++-22 -O2 -gdwarf-{version}"
    whole = frame_request(tmp_path / "whole.so", command)
    split = frame_request(tmp_path / "split.so", f"{command} -gsplit-dwarf")
    ours = clew("symbolizer", "-e", tmp_path / "split.so", split).stdout
    assert_same_text(ours, run(LLVM, "-e", tmp_path / "whole.so", whole).stdout)


@pytest.mark.parametrize("style", ["LLVM", "GNU", "JSON"])
def test_odd_lines(folder, style):
    main = symbols(folder / "calls")["main"][0]
    lines = ["", "\r", " ", ",", "CODE", "CODE DATA 1", "12ab", "0x", "1_0", "+1", "9" * 30]
    lines += [f"{main:#x}\r", f"0X{main:X}", f"  {main} junk", f"{main:#o}", f"0{main:o}"]
    lines += [bin(main), "DATA x"]
    lines += ["FILE:calls 1", "main", "main+4", "main+0x9999", "main+x", "_start", "absent"]
    assert "calls.c" in assert_as_llvm(folder, f"-e calls --output-style={style}", lines)


@pytest.mark.parametrize("options", ["-a", "--output-style=JSON"])
def test_ways_to_name_a_file(folder, options):
    files = ["calls", '"calls"', "'calls'", "FILE:calls", "calls:x86_64"]
    files += ["BUILDID:abcdef0123456789"]
    files += ["absent", "DATA absent", "FRAME absent", "absent", "BUILDID:1234", "BUILDID:zz"]
    files += ["FILE:FILE:calls", "FILE:BUILDID:12", '"calls']
    main = symbols(folder / "calls")["main"][0]
    lines = [f"{file} {main}" for file in files] + ["calls", "calls main", "absent main"]
    output = assert_as_llvm(folder, f"--debug-file-directory=debug {options}", lines)
    assert output.count('"main"' if "JSON" in options else "main\n") >= 7


def test_build_id_for_all_requests(folder):
    arguments = "--build-id=abcdef0123456789 --debug-file-directory debug helper"
    assert "helper.c" in assert_as_llvm(folder, arguments)


def test_symbol_that_two_units_define(tmp_path):
    build(tmp_path / "calls", "clang-22", "-g", "-Dalways_inline=noinline", *CALLS)
    assert assert_as_llvm(tmp_path, "-pe calls from_header+4").count("calls.h") == 2


def test_package_named_by_option(tmp_path):
    flags = ["-O2", "-g", "-gsplit-dwarf", "-c"]
    units = [build(tmp_path / f"{i}.o", "clang-22", *flags, CALLS[i]) for i in (0, 1)]
    program = build(tmp_path / "calls", "clang-22", *units)
    (tmp_path / "elsewhere").mkdir()
    run("llvm-dwp-22", "-e", program, "-o", tmp_path / "elsewhere/package")
    for split in tmp_path.glob("*.dwo"):
        split.unlink()
    lines = map(hex, function_addresses(program, "helper"))
    assert "from_header" in assert_as_llvm(tmp_path, "-e calls --dwp=elsewhere/package", lines)


@pytest.mark.parametrize("options", ["", "--output-style=JSON"])
def test_absent_file_for_all_requests(folder, options):
    assert_as_llvm(folder, f"-e absent {options} 1", check=False)


def test_options_from_a_file_and_the_environment(folder):
    (folder / "options").write_text("--obj 'calls'\n--functions=short")
    environment = {**os.environ, "LLVM_SYMBOLIZER_OPTS": "-p --basenames"}
    assert "helper at helper.c" in assert_as_llvm(folder, "@options helper", env=environment)


@pytest.mark.parametrize("options", ["", "-afiC", "-fp --output-style=LLVM"])
def test_called_llvm_addr2line(tmp_path, folder, options):
    lines = [f"{a:x}" for a in code_addresses(folder / "shapes")] + ["0X10", "", ",", "main+1"]
    ours, theirs = [
        run(tool, "-e", folder / "shapes", *options.split(), input="\n".join(lines) + "\n").stdout
        for tool in (clew_called("llvm-addr2line-22", tmp_path), "llvm-addr2line-22")
    ]
    assert_same_text(ours, theirs)


def test_each_line_down_a_pipe_is_answered_at_once(folder, code_requests):
    """With no room in the cache, each change of module also closes one and opens one."""
    requests = [f"CODE {folder}/{line}\n" for line in code_requests[:12]]
    ours = converse([CLEW, "symbolizer", "--cache-size=1"], requests, "\n\n")
    assert ours == converse([LLVM], requests, "\n\n")


def test_large_batch_over_several_modules(folder, code_requests):
    lines = "".join(f"{line}\n" for line in code_requests)
    times = 70000 // len(code_requests)
    once = run(LLVM, "-as", input=lines, cwd=folder).stdout
    ours = clew("symbolizer", "-as", input=lines * times, cwd=folder).stdout
    assert_same_text(ours, once * times)


def test_names_and_source_stay_text(tmp_path):
    (tmp_path / "a\033b.c").write_text("int main(void) {\treturn 0; } /* \033[2J */\n")
    run("clang-22", "-g", "a\033b.c", cwd=tmp_path)
    arguments = ["-se", tmp_path / "a.out", "--print-source-context-lines=1", "main"]
    output = clew("symbolizer", *arguments, cwd=tmp_path).stdout
    assert "a\\x1bb.c:1" in output and "{\treturn 0; } /* \\x1b[2J */" in output


def markup_log(folder):
    program = folder / "calls"
    sink = symbols(program)["sink"][0] + 0x10000
    lines = [
        "plain <symbol:_Z1fi> <symbol:main> <unknown:1> <Upper:1> {{{ open",
        "\033[1mbold \033[31mred\033[0m \033[5m",
        "before any <reset>",
        "log: <module:0:calls:elf:abcdef0123456789> dropped",
        "<mmap:0x13000:0x2000:load:0:RW:0x3000>",
        "<mmap:0x10000:0x2000:load:0:rx:0>",
        "<module:1:absent:elf:abcd>",
        f"<data:{sink:#x}> <pc:0x10010> <pc:0x999999> <pc:12> <pc> <bt:1:0x10010> <pc:0x10010:x>",
        "<mmap:0x50000:0x1000:load:1:r:0>",
        "<mmap:0x50800:0x1000:load:1:r:0>",
        "<mmap:0x60000:0x1000:load:7:r:0>",
        "<module:1:again:elf:abcd>",
        "<bt:0:0x50001>",
    ]
    for number, address in enumerate(a + 0x10000 for a in function_addresses(program, "helper")):
        lines.append(f"  <bt:{number}:{address + 1:#x}> <bt:0:{address:#x}:pc> <pc:{address:#x}>")
    lines += ["next: <reset>", f"<data:{sink:#x}>", "<module:0:last:elf:12>"]
    return [line.replace("<", "{{{").replace(">", "}}}") for line in lines]


def test_markup(folder):
    arguments = "--filter-markup --debug-file-directory=debug"
    plain = assert_as_llvm(folder, arguments, markup_log(folder))
    assert "from_header" in plain and "\nsink " in plain
    text = "\n".join(markup_log(folder))
    colored = clew("symbolizer", *arguments.split(), "--color", input=text, cwd=folder).stdout
    assert "\033[31mred" in colored and "\033[0;34mf(int)" in colored
    assert re.sub("\033\\[(0|1|31|0;34)m", "", colored) == plain


def test_markup_keeps_a_logs_crlf(folder):
    log = "".join(f"{line}\r\n" for line in markup_log(folder)).encode()
    options = ["--filter-markup", "--debug-file-directory=debug"]
    ours, theirs = (
        subprocess.run([*tool, *options], input=log, cwd=folder, capture_output=True).stdout
        for tool in [[CLEW, "symbolizer"], [LLVM]]
    )
    assert b"from_header" in ours and ours == theirs


def test_wrong_usage():
    for option in ["--unknown", "--adjust-vma=x", "--print-source-context-lines=-1"]:
        assert clew("symbolizer", option, check=False).returncode == 2
    assert "llvm-symbolizer" in clew("symbolizer", "--version").stdout
