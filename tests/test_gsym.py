"""GSYM indexes: against the DWARF that they are made from, and against llvm-gsymutil."""

import os
import random
import re
import resource
import shutil
import struct

import pytest
from support import (
    CLEW,
    SAMPLES,
    build,
    build_client,
    clew,
    code_addresses,
    llvm_frames,
    our_frames,
    run,
    symbols,
)

UNKNOWN = [("??", "??:0")]
BUILD_ID = "-Wl,--build-id"


def build_subject(output, compiler="g++", *options):
    return build(output, compiler, "-O2", "-g", BUILD_ID, *options, "index_subject.cc")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_subject(tmp_path_factory.mktemp("gsym") / "subject")


@pytest.fixture(scope="module")
def index(program):
    return make_index(program, program.with_name("ours.gsym"))


@pytest.fixture
def stripped(program, tmp_path):
    run("strip", program, "-o", tmp_path / "stripped")
    return tmp_path / "stripped"


def make_index(path, output):
    clew("index", path, "-o", output)
    return output


def make_llvm_index(path, output):
    run("llvm-gsymutil-22", "--quiet", "--convert", path, "-o", output)
    return output


def all_code(path, most=20000):
    """Addresses of the code sections, with the padding between functions."""
    listing = run("llvm-objdump-22", "-h", path, check=False).stdout
    sections = re.findall(r"([0-9a-f]{8}) ([0-9a-f]+) +(?:[0-9a-f]+ +)?TEXT", listing)
    addresses = [int(start, 16) + i for size, start in sections for i in range(int(size, 16))]
    return random.Random(1).sample(addresses, min(most, len(addresses)))


def gsymutil_frames(index, addresses):
    requests = "".join(f"{address:#x} {index}\n" for address in addresses)
    text = run("llvm-gsymutil-22", "--addresses-from-stdin", input=requests).stdout
    frame = re.compile(r"(?:0x\w+:)? +(.*?)(?: \+ \d+)?(?: @ (.*?))?(?: \[inlined\])?")
    answers = []
    for line in filter(None, text.splitlines()):
        if line.startswith("0x"):
            answers.append([])
        name, place = frame.fullmatch(line).groups()
        answers[-1] += UNKNOWN if name.startswith("error: ") else [(name, place or "??:0")]
    return answers


def assert_index_answers_as(path, index):
    addresses = all_code(path)
    wanted = our_frames(path, addresses)
    assert our_frames(index, addresses) == wanted
    return wanted


@pytest.mark.parametrize(
    "options",
    [
        ["g++"],
        ["g++", "-gdwarf-4", "-gz", "-flto"],
        ["g++", "-gsplit-dwarf"],
        ["clang++-22"],
        ["clang++-22", "-g1"],
        ["clang++-22", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all,--gc-sections"],
    ],
    ids=" ".join,
)
def test_index_answers_as_the_dwarf_does_at_every_byte(tmp_path, options):
    path = build_subject(tmp_path / "subject", *options)
    answers = assert_index_answers_as(path, make_index(path, tmp_path / "index"))
    assert max(map(len, answers)) >= 3


def test_unlinked_object_keeps_its_bare_offsets(tmp_path):
    path = build_subject(tmp_path / "subject.o", "g++", "-c", "-ffunction-sections")
    index = make_index(path, tmp_path / "index")
    assert our_frames(index, range(3000)) == our_frames(path, range(3000))
    assert max(map(len, our_frames(index, range(3000)))) >= 3


@pytest.fixture
def small_source(tmp_path):
    source = tmp_path / "small.c"
    source.write_text("static int in(int *p) { return *p; }\nint out(int *p) { return in(p); }\n")
    return str(source)


def test_mach_o_program_finds_its_index_once_its_objects_are_gone(small_source, tmp_path):
    target = "--target=arm64-apple-macos11"
    unlinked = build(tmp_path / "small.o", "clang-22", target, "-O2", "-g", "-c", small_source)
    options = [target, "-nostdlib", "-fuse-ld=lld", "-Wl,-e,_out"]
    path = build(tmp_path / "small", "clang-22", *options, str(unlinked))
    clew("index", path)
    wanted = our_frames(path, all_code(path))
    unlinked.unlink()
    assert our_frames(path, all_code(path)) == wanted and max(map(len, wanted)) == 2


def test_stripped_pe_program_finds_its_index(small_source, tmp_path):
    path = build(tmp_path / "small.dll", "x86_64-w64-mingw32-gcc", "-g", "-shared", small_source)
    clew("index", path)
    wanted = our_frames(path, all_code(path))
    run("x86_64-w64-mingw32-strip", path)
    assert our_frames(path, all_code(path)) == wanted
    assert [("out", f"{small_source}:2")] in wanted


def test_index_stands_in_for_a_lost_dwo(tmp_path):
    path = build_subject(tmp_path / "subject", "g++", "-gsplit-dwarf")
    clew("index", path)
    wanted = our_frames(path, code_addresses(path))
    next(tmp_path.glob("*.dwo")).unlink()
    assert our_frames(path, code_addresses(path)) == wanted


def test_large_program_gives_one_index_on_any_number_of_cores(tmp_path):
    index = make_index(CLEW, tmp_path / "all")
    assert_index_answers_as(CLEW, index)
    core = {min(os.sched_getaffinity(0))}
    clew("index", CLEW, "-o", tmp_path / "one", preexec_fn=lambda: os.sched_setaffinity(0, core))
    assert index.read_bytes() == (tmp_path / "one").read_bytes()


def test_llvm_reads_our_index(program, index):
    addresses = code_addresses(program)
    lined = [
        (address, frames)
        for address, frames in zip(addresses, our_frames(program, addresses))
        if not frames[0][1].endswith(":0")
    ]
    assert len(lined) > 300
    assert gsymutil_frames(index, [address for address, _ in lined]) == [f for _, f in lined]
    dump = run("llvm-gsymutil-22", index)
    assert '"bare"' in dump.stdout and "error" not in dump.stdout + dump.stderr


def test_we_read_llvms_index(program, tmp_path):
    index = make_llvm_index(program, tmp_path / "index")
    addresses = all_code(program)
    answers = our_frames(index, addresses)
    assert answers == gsymutil_frames(index, addresses)
    assert max(map(len, answers)) >= 3


def test_function_inside_another_in_llvms_index(tmp_path):
    source = tmp_path / "nested.s"
    source.write_text(".type outer,@function; .type inner,@function\n"
                      "outer: .skip 4; inner: .skip 4; .size inner,4; .skip 4; .size outer,12\n")
    path = build(tmp_path / "nested", "gcc", "-nostdlib", "-shared", str(source))
    index = make_llvm_index(path, tmp_path / "index")
    addresses = sorted(all_code(path))
    answers = our_frames(index, addresses)
    assert answers == gsymutil_frames(index, addresses) and [("inner", "??:0")] in answers


def test_we_read_llvms_big_endian_index(small_source, tmp_path):
    options = ["--target=powerpc-linux", "-O2", "-g", "-nostdlib", "-fuse-ld=lld", "-Wl,-e,out"]
    path = build(tmp_path / "small", "clang-22", *options, small_source)
    index = make_llvm_index(path, tmp_path / "index")
    assert index.read_bytes().startswith(b"GSYM")
    addresses = code_addresses(path)
    assert our_frames(index, addresses) == llvm_frames(path, addresses)


def test_paths_come_back_as_they_were(tmp_path):
    paths = ["/top.c", "//twice.c", "/a//b.c", "C:\\\\win/mixed.c", "C:\\\\win\\\\back.c"]
    source = tmp_path / "paths.c"
    lines = [f'#line 1 "{path}"\nvoid f{i}(void) {{}}\n' for i, path in enumerate(paths)]
    source.write_text("".join(lines))
    path = build(tmp_path / "paths", "clang-22", "-g", "-shared", str(source))
    answers = assert_index_answers_as(path, make_index(path, tmp_path / "index"))
    assert [("f0", "/top.c:1")] in answers


def test_lines_outside_any_function_stay_nameless(tmp_path):
    source = tmp_path / "bare.s"
    source.write_text(".text\nnop\nnop\n")
    path = build(tmp_path / "bare", "gcc", "-g", "-nostdlib", "-shared", str(source))
    index = make_index(path, tmp_path / "index")
    assert sorted(assert_index_answers_as(path, index)) == [
        [("??", f"{source}:{line}")] for line in (2, 3)
    ]
    assert "error" not in run("llvm-gsymutil-22", index).stdout


@pytest.mark.parametrize("place", ["beside", "by name", "by path", "by build id"])
def test_stripped_program_finds_its_index(program, index, stripped, tmp_path, place):
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)[1]
    folder = tmp_path / "debug"
    copy = {
        "beside": tmp_path / "stripped.gsym",
        "by name": folder / "stripped.gsym",
        "by path": folder / f"{stripped.resolve().relative_to('/')}.gsym",
        "by build id": folder / ".build-id" / build_id[:2] / f"{build_id[2:]}.gsym",
    }[place]
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(index, copy)
    addresses = code_addresses(program)
    found = our_frames(stripped, addresses, "--debug-file-directory", folder)
    assert found == our_frames(program, addresses)


def test_stripped_program_finds_llvms_index_through_a_link(program, stripped, tmp_path):
    make_llvm_index(program, tmp_path / "stripped.gsym")
    (tmp_path / "link").symlink_to(stripped)
    main = [symbols(program)["main"][0]]
    assert our_frames(tmp_path / "link", main) == llvm_frames(program, main)


@pytest.mark.parametrize("build_id", ["sha1", "none", "0x" + "ab" * 31])
def test_index_of_another_build_is_refused(tmp_path, build_id):
    def build_with(name, seed):
        stated = build_id.replace("0x", f"0x0{seed}")
        return build_subject(tmp_path / name, "g++", f"-DSEED={seed}", f"-Wl,--build-id={stated}")

    this, other = build_with("this", 3), build_with("other", 5)
    main = [symbols(this)["main"][0]]
    wanted = our_frames(this, main)
    make_index(other, tmp_path / "this.gsym")
    make_index(this, tmp_path / "right.gsym")
    run("strip", this)
    done = clew("addr2line", "-f", "-e", this, hex(main[0]))
    assert done.stdout == "??\n??:0\n"
    assert "this.gsym: belongs to another build" in done.stderr
    os.replace(tmp_path / "right.gsym", tmp_path / "this.gsym")
    assert our_frames(this, main) == wanted


def test_separate_debug_file_is_indexed(program, index, stripped, tmp_path):
    run("objcopy", "--only-keep-debug", program, tmp_path / "subject.debug")
    run("objcopy", "--add-gnu-debuglink", tmp_path / "subject.debug", stripped)
    assert_index_answers_as(program, make_index(stripped, tmp_path / "linked"))
    addresses = code_addresses(program)
    alone = make_index(tmp_path / "subject.debug", tmp_path / "alone")
    assert our_frames(alone, addresses) == our_frames(index, addresses)


def test_symbols_alone_make_an_index_and_a_warning(program, tmp_path):
    run("strip", "--strip-debug", program, "-o", tmp_path / "bare")
    for _ in range(2):
        assert "has no lines" in clew("index", tmp_path / "bare").stderr
    assert [("main", "??:0")] in assert_index_answers_as(tmp_path / "bare", tmp_path / "bare.gsym")


def test_indexing_after_stripping_keeps_the_earlier_index(index, stripped, tmp_path):
    shutil.copy(index, tmp_path / "stripped.gsym")
    done = clew("index", stripped, check=False)
    assert done.returncode == 1 and "fuller index" in done.stderr
    assert (tmp_path / "stripped.gsym").read_bytes() == index.read_bytes()


def test_failed_write_leaves_the_old_file_and_no_other(program, tmp_path):
    output = tmp_path / "index"
    output.write_text("old")

    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    done = clew("index", program, "-o", output, check=False, preexec_fn=limit_size)
    assert done.returncode == 1 and f"{output}: cannot write" in done.stderr
    assert output.read_text() == "old" and list(tmp_path.iterdir()) == [output]


def test_pipe_and_link_are_written_through(program, index, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    pipe = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    make_index(program, tmp_path / "pipe")
    assert os.read(pipe, 1 << 16) == index.read_bytes()
    os.close(pipe)
    (tmp_path / "target").touch()
    (tmp_path / "link").symlink_to("target")
    make_index(program, tmp_path / "link")
    assert (tmp_path / "target").read_bytes() == index.read_bytes()


def test_wrong_requests_are_explained(program, index, tmp_path):
    before = program.read_bytes()
    for arguments, status, message in [
        ([], 2, "name one file"),
        ([program, "--source-map", "a=b"], 2, "reads the index"),
        ([tmp_path / "absent"], 1, "cannot open"),
        ([index, "-o", tmp_path / "again"], 1, "is an index already"),
        ([program, "-o", program], 1, "that it is made from"),
        ([program, "-o", tmp_path / "absent" / "index"], 1, "cannot create"),
        ([program, "-o", tmp_path], 1, "cannot open"),
    ]:
        done = clew("index", *arguments, check=False)
        assert done.returncode == status and message in done.stderr
    assert program.read_bytes() == before and not list(tmp_path.iterdir())


def test_cut_or_newer_index_is_explained(program, index, tmp_path):
    whole = index.read_bytes()
    last = max(code_addresses(program))
    for contents, message in [
        (whole[:20], "header is damaged"),
        (whole[:100], "cut short"),
        (whole[:-200], "record is damaged"),
        (whole[:4] + struct.pack("<H", 99) + whole[6:], "version is not 1"),
    ]:
        (tmp_path / "bad").write_bytes(contents)
        assert message in clew("addr2line", "-e", tmp_path / "bad", hex(last), check=False).stderr


def test_damaged_index_never_crashes(program, index, tmp_path):
    requests = "".join(f"{address:#x}\n" for address in all_code(program))
    chance = random.Random(2)
    for _ in range(60):
        contents = bytearray(index.read_bytes())
        for _ in range(12):
            contents[chance.randrange(6, len(contents))] = chance.choice([0, 1, 0x7F, 0x80, 0xFF])
        (tmp_path / "bad").write_bytes(contents)
        done = clew("addr2line", "-fi", "-e", tmp_path / "bad", input=requests, check=False)
        assert done.returncode == 0 or done.stderr.startswith("clew: ")


def test_library_writes_and_reads_an_index(program, index, tmp_path):
    client = build_client(tmp_path / "client", "gcc", "index_client.c")
    output = run(client, program, tmp_path / "index", *all_code(program)).stdout
    count = re.search(r"NumAddresses *= (\w+)", run("llvm-gsymutil-22", index).stdout)[1]
    assert output == f"{index.stat().st_size} {int(count, 16)}\n"


@pytest.mark.samples
def test_index_of_each_sample_answers_as_the_sample_does(tmp_path):
    compared = 0
    for row in (SAMPLES / "INDEX.tsv").read_text().splitlines():
        path = SAMPLES / row.split("\t")[0]
        is_program = re.search(r"\t(ELF|Mach-O|PE32)[^\t]*(executable|shared|relocatable)", row)
        addresses = all_code(path, 500) if is_program else []
        if addresses:
            make_index(path, tmp_path / "index")
            assert our_frames(tmp_path / "index", addresses) == our_frames(path, addresses), path
            compared += 1
    assert compared > 20
