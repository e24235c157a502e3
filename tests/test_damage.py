"""Damaged files give answers or an error that says where, in bounded time and memory."""

import os
import random
import re
import resource
import string
import struct
import subprocess

import pytest
from core_files import NT_FILE, NT_PRSTATUS, Core, Segment
from file_support import build_tally, has_inlines, section_names
from support import CLEW, SANITIZERS, build, clew, code_addresses, our_frames, run, symbols
from written_dwarf import CODE_SIZE, END, Dies, Host, line_table, uleb, unit, with_length

CPU_SECONDS = 60 if SANITIZERS else 5
PLACE = r": [\w. ]+ at 0x[0-9a-f]+: "


def set_limits():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if not SANITIZERS:  # which reserve terabytes
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


def bounded(*arguments):
    """Returns what the command complained of."""
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "errors": "replace"}
    command = [CLEW, *map(str, arguments)]
    done = subprocess.run(command, **pipes, preexec_fn=set_limits, timeout=240, check=False)
    assert done.returncode in (0, 1), (arguments, done.stderr[-2000:])
    assert all(line.startswith("clew: ") for line in done.stderr.splitlines()), done.stderr
    assert "memory" not in done.stderr, arguments
    return done.stderr


def symbolize(path, address):
    requests = [f"{kind} {address:#x}" for kind in ("CODE", "DATA", "FRAME")]
    return bounded("symbolizer", "-e", path, *requests) + bounded("index", path, "-o", os.devnull)


def ask_everything(path, address):
    complaints = symbolize(path, address)
    for action, *rest in map(str.split, ["dump", "lines", "cfi", "verify", "find x", "type x"]):
        complaints += bounded("dwarf", action, path, *rest)
    return complaints + bounded("dwarf", "type", "--json", path, "x")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return Host(tmp_path_factory.mktemp("host"))


def wrapper_of_itself(tag):
    def write(dies):
        return dies.add(tag, type=dies.here)

    return write


def function_that_takes_itself(dies):
    function = dies.add("function_type", True, type=dies.here)
    dies.add("parameter", times=5000, type=function)
    dies.close()
    return function


def struct_that_holds_itself(dies):
    struct_type = dies.add("struct", True, size=1)
    dies.add("member", times=9, name="m", place=0, type=struct_type)
    dies.close()
    return struct_type


def structs_that_multiply(dies):
    inner = dies.add("base", name="char", size=1)
    for _ in range(15):
        outer = dies.add("struct", True, size=1)
        dies.add("member", times=9, name="m", place=0, type=inner)
        dies.close()
        inner = outer
    return inner


def class_that_is_its_own_base(dies):
    class_type = dies.add("struct", True, size=9)
    dies.add("inheritance", times=9, place=0, type=class_type)
    dies.close()
    return class_type


def scope_that_specifies_its_member(dies):
    dies.add("namespace", True, specification=dies.here + 9, sibling=dies.here)
    inner = dies.add("struct", name="x", specification=dies.here - 9)
    dies.add("import", imports=11)
    dies.close()
    return inner


CYCLES = {tag: wrapper_of_itself(tag) for tag in ["typedef", "const", "pointer", "array"]}
CYCLES.update(
    (write.__name__, write)
    for write in [
        function_that_takes_itself,
        struct_that_holds_itself,
        structs_that_multiply,
        class_that_is_its_own_base,
        scope_that_specifies_its_member,
    ]
)


@pytest.mark.parametrize("kind", CYCLES)
def test_types_that_never_end(tmp_path, host, kind):
    dies = host.root()
    endless = CYCLES[kind](dies)
    dies.add("typedef", name="x", type=endless)
    dies.add("function", True, low=host.start, length=CODE_SIZE, origin=dies.here)
    dies.add("variable", name="v", type=endless)
    dies.close()
    ask_everything(host.write(tmp_path / "a", dies.sections()), host.start)


@pytest.mark.parametrize("tag", ["inlined", "block", "function", "namespace", "struct"])
def test_a_hundred_thousand_levels(tmp_path, host, tag):
    dies, code = host.root(), {"low": host.start, "length": CODE_SIZE}
    dies.add("function", True, name="f", **code)
    dies.add(tag, True, times=100000, name="x", **code)
    dies.add("variable", name="v")
    dies.close(100001)
    path = host.write(tmp_path / "a", dies.sections())
    ask_everything(path, host.start)
    bounded("dwarf", "dump", "--json", "--parents", "--address", hex(host.start), path)
    if tag == "inlined":
        assert len(our_frames(path, [host.start])[0]) == 100001


def units_that_start_along_one_abbreviation_table(host):
    dies = Dies()
    root = dies.encode("unit", low=host.start, length=CODE_SIZE)
    entry = dies.abbreviations()[:-1]
    units = b"".join(unit(root, i * len(entry)) for i in range(30000))
    others = b"".join(uleb(code) + entry[1:] for code in range(2, 30000))
    return {"info": units, "abbrev": entry * 30000 + others + END}


def units_that_each_have_their_own_use_for_one_line_table(host):
    dies = Dies()
    root = dies.encode("unit", low=host.start, length=CODE_SIZE, lines=0, folder="a")
    sections = {"info": unit(root) * 30000, "abbrev": dies.abbreviations()}
    return {**sections, "line": line_table([b"a.c"] * 50000, b"")}


def functions_that_share_one_range_list(host):
    dies = host.root()
    dies.add("function", times=30000, ranges=0)
    return {**dies.sections(), "ranges": struct.pack("<QQ", 8, 9) * 30000 + bytes(16)}


@pytest.mark.parametrize(
    "make",
    [
        units_that_start_along_one_abbreviation_table,
        units_that_each_have_their_own_use_for_one_line_table,
        functions_that_share_one_range_list,
    ],
)
def test_tables_that_would_decode_to_the_square_of_their_size(tmp_path, host, make):
    complaints = symbolize(host.write(tmp_path / "a", make(host)), host.start)
    assert re.search(PLACE + "so many tables overlap", complaints)


def variables_that_share_one_location_list(host):
    dies = host.root()
    dies.add("function", True, low=host.start, length=CODE_SIZE)
    dies.add("variable", times=30000, locations=0)
    dies.close()
    return {**dies.sections(), "loc": struct.pack("<QQHB", 8, 9, 1, 0x50) * 30000 + bytes(16)}


def blocks_that_share_one_range_list(host):
    dies = host.root()
    dies.add("function", True, low=host.start, length=CODE_SIZE)
    dies.add("block", times=30000, ranges=0)
    dies.close()
    return {**dies.sections(), "ranges": struct.pack("<QQ", 8, 9) * 30000 + bytes(16)}


@pytest.mark.parametrize(
    "make", [variables_that_share_one_location_list, blocks_that_share_one_range_list]
)
def test_list_that_every_die_names(tmp_path, host, make):
    path = host.write(tmp_path / "a", make(host))
    symbolize(path, host.start)
    for options in [], ["--json"], ["--address", hex(host.start)]:
        assert re.search(PLACE + "so many tables overlap", bounded("dwarf", "dump", *options, path))
    bounded("dwarf", "verify", path)
    assert "so many tables overlap" in clew("dwarf", "verify", path, check=False).stdout


def test_list_that_is_asked_for_over_and_over_is_still_read(tmp_path, host):
    dies = host.root()
    dies.add("function", True, name="f", low=host.start, length=CODE_SIZE)
    dies.add("variable", name="v", locations=0)
    dies.close()
    in_register = struct.pack("<QQHB", 8, 9, 1, 0x50)
    in_frame = struct.pack("<QQHBB", 8, 9, 2, 0x91, 42)
    sections = {**dies.sections(), "loc": in_register * 5000 + in_frame + bytes(16)}
    requests = [f"FRAME {host.start + i:#x}" for i in range(200)]
    answers = clew("symbolizer", "-e", host.write(tmp_path / "a", sections), *requests).stdout
    assert answers.count("\n42 ") == len(requests)


def units_that_share_one_line_program(host):
    dies = Dies()
    root = unit(dies.encode("unit", low=host.start, length=CODE_SIZE, lines=0))
    program = b"\x02" * 200000 + b"\0\x01\x01"
    sections = {"info": root * 20000, "abbrev": dies.abbreviations()}
    return {**sections, "line": line_table([b"a.c"], program)}


def line_programs_that_lie_inside_each_other(host):
    dies, count = Dies(), 10000
    size = len(line_table([b"a.c"], b""))
    tables = b"".join(
        struct.pack("<I", (count - i) * size + 200000 - 4) + line_table([b"a.c"], b"")[4:]
        for i in range(count)
    )
    units = b"".join(unit(dies.encode("unit", lines=i * size)) for i in range(count))
    return {"info": units, "abbrev": dies.abbreviations(), "line": tables + b"\x02" * 200000}


def files_that_take_no_room(host):
    sections = units_that_each_have_their_own_use_for_one_line_table(host)
    header = bytes([1, 1, 1, 0, 1, 1]) + END + uleb(500000) + END * 2
    table = with_length(struct.pack("<HBB", 5, 8, 0) + with_length(header) + bytes(500000))
    return {**sections, "line": table}


def files_in_a_folder_with_a_huge_name(host):
    dies = host.root(lines=0, folder="a" * 300000)
    return {**dies.sections(), "line": line_table([b"a.c"] * 50000, b"")}


def dies_of_one_byte_and_countless_flags(host):
    dies = host.root()
    variable = bytes([2, 0x34, 0]) + bytes([0x3F, 0x19]) * 100000 + END * 2
    abbreviations = dies.abbreviations()[:-1] + variable + END
    return {"info": unit(dies.bytes + b"\x02" * 100000 + END), "abbrev": abbreviations}


def pointers_to_a_type_with_countless_children(tag, has_one_child):
    def make(host):
        dies = host.root()
        wide = dies.add(tag, True, type=dies.add("base", name="char", size=1))
        if has_one_child:
            dies.add("block", True)
        dies.add("block", times=100000)
        dies.close(1 + has_one_child)
        for _ in range(20000):
            dies.add("variable", type=dies.add("pointer", type=wide))
        return dies.sections()

    return make


def members_of_a_type_with_countless_children(tag):
    def make(host):
        dies = host.root()
        wide = dies.add(tag, True, type=dies.add("base", name="char", size=1))
        dies.add("block", times=100000)
        dies.close()
        dies.add("struct", True, name="x", size=1)
        dies.add("member", times=10000, name="m", place=0, type=wide)
        dies.close()
        return dies.sections()

    return make


def fdes_that_share_a_long_cie(host):
    cie = b"\xff" * 4 + bytes([1, 0, 1, 0x78, 16]) + b"\x0e\x08" * 200000
    fde = with_length(struct.pack("<IQQ", 0, host.start, CODE_SIZE))
    return {**host.root().sections(), "frame": with_length(cie) + fde * 20000}


SQUARES = {
    "array": pointers_to_a_type_with_countless_children("array", False),
    "function": pointers_to_a_type_with_countless_children("function_type", True),
    "array_members": members_of_a_type_with_countless_children("array"),
    "struct_members": members_of_a_type_with_countless_children("struct"),
}
SQUARES.update(
    (make.__name__, make)
    for make in [
        units_that_share_one_line_program,
        line_programs_that_lie_inside_each_other,
        files_that_take_no_room,
        files_in_a_folder_with_a_huge_name,
        dies_of_one_byte_and_countless_flags,
        fdes_that_share_a_long_cie,
    ]
)


@pytest.mark.parametrize("kind", SQUARES)
def test_large_part_that_many_small_ones_use(tmp_path, host, kind):
    path = host.write(tmp_path / "a", SQUARES[kind](host))
    ask_everything(path, host.start)
    bounded("dwarf", "lines", "--source", "b/a.c:1", path)


def test_units_that_share_one_line_table_read_it_once(tmp_path, host):
    dies = Dies()
    roots = [dies.encode("unit", low=host.start + i, length=1, lines=0) for i in range(CODE_SIZE)]
    program = b"\0\x09\x02" + struct.pack("<Q", host.start) + b"\x01" + b"\x02" * CODE_SIZE
    sections = {"info": b"".join(map(unit, roots)), "abbrev": dies.abbreviations()}
    sections["line"] = line_table([b"a.c"] * 50000, program + b"\0\x01\x01")
    path = host.write(tmp_path / "a", sections)
    answers = our_frames(path, range(host.start, host.start + CODE_SIZE))
    assert answers == [[("f", "a.c:1")]] * CODE_SIZE


def debug_frame(host, cie, instructions):
    fde = struct.pack("<IQQ", 0, host.start, CODE_SIZE) + instructions
    return {"frame": with_length(b"\xff" * 4 + cie) + with_length(fde)}


def test_state_that_is_remembered_over_and_over(tmp_path, host):
    columns = b"".join(b"\x07" + uleb(column) for column in range(500))
    frames = debug_frame(host, bytes([1, 0, 1, 0x78, 16]), columns + b"\x0a\x0b" * 200000)
    assert bounded("dwarf", "cfi", host.write(tmp_path / "a", frames)) == ""


@pytest.fixture(scope="module")
def tally(tmp_path_factory):
    return build_tally(tmp_path_factory.mktemp("tally") / "tally")


def header_of(path, name):
    """Where the section's header is."""
    table = struct.unpack_from("<Q", path.read_bytes(), 0x28)[0]
    return table + 64 * int(re.search(rf"(\d+)\] {name} ", run("readelf", "-SW", path).stdout)[1])


def patched(path, output, offset, value):
    image = bytearray(path.read_bytes())
    struct.pack_into("<Q", image, offset, value)
    output.write_bytes(image)
    return output


@pytest.mark.parametrize("field", [24, 32], ids=["offset", "size"])
def test_section_that_claims_too_much_is_named(tmp_path, tally, field):
    address = symbols(tally)["add_cubes"][0]
    for name in section_names(tally):
        if re.match(r"\.(debug|eh_|text|symtab|strtab|dynsym|note.gnu.b)", name):
            path = patched(tally, tmp_path / "a", header_of(tally, name) + field, (1 << 63) + 9)
            assert f"{path}: {name} at 0x" in symbolize(path, address)


@pytest.mark.parametrize("method", ["zlib", "zstd"])
@pytest.mark.parametrize("size", [1, 100000, 1 << 40, (1 << 64) - 1])
def test_compressed_section_that_misstates_its_size(tmp_path, tally, method, size):
    packed = tmp_path / "packed"
    run("objcopy", f"--compress-debug-sections={method}", tally, packed)
    start = struct.unpack_from("<Q", packed.read_bytes(), header_of(packed, ".debug_info") + 24)[0]
    path = patched(packed, tmp_path / "a", start + 8, size)
    assert f"{path}: .debug_info at 0x" in ask_everything(path, symbols(tally)["add_cubes"][0])


def test_frame_of_an_old_zstd_is_not_given_to_decoders_that_call_malloc(tmp_path, tally):
    empty_frame = b"\x27\xb5\x2f\xfd\x00\x00\xc0\x00\x00"  # of version 0.7
    (tmp_path / "a").write_bytes(subprocess.check_output(["zstd", "-c", tally]) + empty_frame)
    assert "its compression is damaged" in bounded("addr2line", "-e", tmp_path / "a", "0x10")


@pytest.mark.parametrize(
    "command",
    [
        "gcc files/main.c files/tally.c",
        "x86_64-w64-mingw32-gcc -c files/tally.c",
        "clang-22 --target=arm64-apple-macos11 -c files/tally.c",
    ],
)
def test_file_that_was_cut_short_says_so(tmp_path, command):
    image = build(tmp_path / "whole", *command.split(), "-g", "-O2").read_bytes()
    for size in random.Random(1).sample(range(1000, len(image) - 16), 12):
        (tmp_path / "a").write_bytes(image[:size])
        complaints = bounded("addr2line", "-fie", tmp_path / "a", "0x10")
        assert re.search(rf"^clew: {tmp_path}/a({PLACE}.*cut short|: .*header)", complaints), size


def test_fifo_in_the_place_of_each_file(tmp_path):
    program = build(tmp_path / "a", "gcc", "-g", "-gsplit-dwarf", "files/main.c", "files/tally.c")
    address = symbols(program)["add_cubes"][0]
    run("objcopy", "--only-keep-debug", program, tmp_path / "a.debug")
    run("objcopy", "-g", f"--add-gnu-debuglink={tmp_path}/a.debug", program, tmp_path / "b")
    for name in ["a.debug", "a-tally.dwo", "a.dwp", "a.gsym", "b.gsym"]:
        (tmp_path / name).unlink(missing_ok=True)
        os.mkfifo(tmp_path / name)
    assert "a-tally.dwo" in ask_everything(program, address)
    assert our_frames(tmp_path / "b", [address]) == [[("add_cubes", "??:0")]]
    assert "a.debug: not a regular file" in ask_everything(tmp_path / "a.debug", address)


def test_file_that_shrinks_while_it_is_read(tmp_path):
    program = build_tally(tmp_path / "a")
    addresses = code_addresses(program)
    assert has_inlines(our_frames(program, addresses))
    pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
    with subprocess.Popen([CLEW, "addr2line", "-e", program], **pipes, text=True) as tool:
        tool.stdin.write("0\n")
        tool.stdin.flush()
        assert tool.stdout.readline().startswith("??")
        os.truncate(program, 0)
        _, complaints = tool.communicate("".join(f"{address:#x}\n" for address in addresses))
    assert tool.returncode == 1 and re.search(f"{program}{PLACE}it shrank", complaints)


def test_unit_of_an_unknown_type_is_passed_over(tmp_path, tally):
    image = bytearray(tally.read_bytes())
    image[struct.unpack_from("<Q", image, header_of(tally, ".debug_info") + 24)[0] + 6] = 0x80
    (tmp_path / "a").write_bytes(image)
    done = clew("dwarf", "dump", tmp_path / "a")
    assert ".debug_info at 0x0: the unit is of a type" in done.stderr
    assert "hidden_square" in done.stdout


def base_36(number):
    return "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number]


def base_62(number):
    digits = string.digits + string.ascii_lowercase + string.ascii_uppercase
    return (base_62(number // 62) if number >= 62 else "") + digits[number % 62]


def doubling_rust_name():
    """Each tuple holds the one before it twice."""
    name, last = "INvC1a1f", 8
    name += "TuuE"
    for _ in range(60):
        name, last = name + "T" + f"B{base_62(last - 1)}_" * 2 + "E", len(name)
    return f"_R{name}E"


@pytest.mark.parametrize(
    "name",
    [
        "_Z1f1AIiiE" + "".join(f"S_IS{base_36(i)}_S{base_36(i)}_E" for i in range(35)),
        doubling_rust_name(),
        "_Z1f" + "P" * 8000 + "i",
        "_Z1f" + "1AI" * 2000 + "i" + "E" * 2000,
        "_RINvC1a1f" + "R" * 8000 + "uE",
    ],
    ids=["C++ doubling", "Rust doubling", "pointers", "templates", "references"],
)
def test_name_that_demangles_without_end(tmp_path, host, name):
    dies = host.root()
    dies.add("function", name=name, low=host.start, length=CODE_SIZE)
    bounded("addr2line", "-Cfe", host.write(tmp_path / "a", dies.sections()), hex(host.start))


@pytest.mark.parametrize("kind", [1, 2], ids=["PT_LOAD", "PT_DYNAMIC"])
def test_core_whose_images_each_claim_a_gigabyte(tmp_path, kind):
    def words(*numbers):
        return struct.pack(f"<{len(numbers)}Q", *numbers)

    header = b"\x7fELF\2\1\1" + struct.pack("<9xHHI8xQ12xHHH6x", 3, 62, 1, 64, 64, 56, 2)
    offset, size = (1000 << 20, 8) if kind == 1 else (0, 1000 << 20)
    page = header + words(5 << 32 | 1, 0, 0, 0, 4096, 4096, 4096)
    page += words(4 << 32 | kind, offset, 4096, 0, size, size, 8)
    starts = range(1 << 20, 41 << 20, 1 << 20)
    files = b"".join(words(s, s + 4096, 0, s + 4096, s + 8192, offset >> 12) for s in starts)
    paths = b"".join(2 * (b"/gone/%d\0" % start) for start in starts)
    notes = [(NT_PRSTATUS, bytes(32) + words(start) + bytes(72) + words(start + 8) * 28)
             for start in starts]
    notes.append((NT_FILE, words(2 * len(starts), 4096) + files + paths))
    segments = [Segment(start, 8192, 5, page.ljust(8192, b"\0")) for start in starts]
    core = Core(62, "<", [(b"CORE", *note) for note in notes], segments)
    bounded("stack", "--core", core.write(tmp_path / "core"))
