"""Parts of the DWARF standard and the psABIs that compilers seldom use."""

import re
import struct

import pytest
from file_support import TEMPLATES
from prompt_support import ask
from query_support import results
from support import build, clew, run
from written_dwarf import CODE_SIZE, Dies, Host, line_table, uleb, unit, with_length

FLAG_PRESENT = 0x19
IMPLICIT_CONST = 0x21


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return Host(tmp_path_factory.mktemp("host"))


def test_flag_whose_form_is_in_the_die(tmp_path, host):
    dies = host.root()
    dies.add("variable", name="v", external=FLAG_PRESENT)
    path = host.write(tmp_path / "a", dies.sections())
    assert "DW_AT_external\t(true)" in run("llvm-dwarfdump-22", path).stdout
    assert "DW_AT_external true" in clew("dwarf", "dump", path).stdout


def test_implicit_constant_whose_form_is_in_the_die_has_no_value(tmp_path, host):
    dies = host.root()
    dies.add("variable", name="v", external=IMPLICIT_CONST)
    done = clew("dwarf", "dump", host.write(tmp_path / "a", dies.sections()))
    assert "the DIE is damaged" in done.stderr and "DW_AT_external" not in done.stdout


@pytest.mark.parametrize(
    "language, bounds, size",
    [
        (0x0C, {"upper": 5}, 6),  # C
        (0x06, {"upper": 5}, 5),  # COBOL
        (0x0A, {"upper": 5}, 5),  # Modula-2
        (0x1F, {"upper": 5}, 5),  # Julia
        (0x0D, {"lower": 5, "upper": 1}, 0),  # Ada
    ],
)
def test_first_index_of_an_array_depends_on_the_language(tmp_path, host, language, bounds, size):
    dies = host.root(language=language)
    array = dies.add("array", True, type=dies.add("base", name="char", size=1))
    dies.add("subrange", **bounds)
    dies.close()
    dies.add("typedef", name="x", type=array)
    assert results("type", host.write(tmp_path / "a", dies.sections()), "x")[0]["size"] == size


def test_fortrans_arrays_are_in_columns_or_behind_descriptors(tmp_path, host):
    dies = host.root(language=0x0E)
    byte = dies.add("base", name="byte", size=1)
    columns = dies.add("array", True, type=byte, ordering=1)
    dies.add("subrange", upper=2)
    dies.add("subrange", upper=3)
    dies.close()
    descriptor = dies.add("array", type=byte, data=0x9701)  # DW_OP_push_object_address
    dies.add("variable", name="grid", type=columns, value=0x060504030201)
    dies.add("variable", name="allocated", type=descriptor, value=1)
    dies.add("struct", True, name="record", size=65)
    dies.add("member", name="numbers", type=descriptor, place=0)
    dies.add("member", name="last", type=byte, place=64)
    dies.close()
    path = host.write(tmp_path / "a", dies.sections())
    assert ask(path, "print grid", "print allocated") == [
        "$1 = {{1, 2}, {3, 4}, {5, 6}}\n", "$2 = <unknown type>\n"
    ]
    layout = clew("dwarf", "type", path, "record").stdout
    assert "offset 0, size ?" in layout and "hole" not in layout


def printed_with_5_in_rax(tmp_path, describe, *names):
    """`describe` adds the variables of a function of Fortran that stops with that register."""
    host = Host(tmp_path, "push $0x04030201; mov $5, %eax; ud2")
    dies = host.root(language=0x0E)
    dies.add("function", True, name="f", low=host.start, length=CODE_SIZE)
    describe(dies)
    dies.close()
    library = host.write(tmp_path / "a.so", dies.sections())
    (tmp_path / "a.c").write_text("void f(void); int main(void) { f(); }\n")
    program = build(tmp_path / "a", "gcc", tmp_path / "a.c", library)
    answers = ask(program, "run", *(f"print {name}" for name in names))[1:]
    return [answer.split(" = ")[1].strip() for answer in answers]


def test_lower_bound_that_is_known_only_at_run_time(tmp_path):
    def describe(dies):
        for name, upper in ("three", 7), ("none", 1):
            array = dies.add("array", True, type=dies.add("base", name="byte", size=1))
            dies.add("subrange", computed_lower=b"\x70\0", upper=upper)  # DW_OP_breg0
            dies.close()
            dies.add("variable", name=name, type=array, location=b"\x77\0\x23\0")  # at rsp + 0

    printed = printed_with_5_in_rax(tmp_path, describe, "three", "sizeof(none)")
    assert printed == ["{1, 2, 3}", "0"]


def test_fortrans_real_of_16_bytes_is_not_x87s(tmp_path):
    def describe(dies):
        real = dies.add("base", name="real(kind=16)", size=16, encoding=4)
        dies.add("variable", name="x", type=real, wide_value=bytes(13) + b"\x80\xff\x3f")

    assert printed_with_5_in_rax(tmp_path, describe, "x") == ["1.5"]


def test_typed_register_that_is_narrower_than_its_type(tmp_path):
    def describe(dies):
        for name, size in ("fits", 8), ("wider", 16):
            number = dies.add("base", name="n", size=size, encoding=5)
            # DW_OP_regval_type of rax, and DW_OP_stack_value
            dies.add("variable", name=name, type=number, location=bytes([0xA5, 0, number, 0x9F]))

    assert printed_with_5_in_rax(tmp_path, describe, "fits", "wider") == ["5", "<unavailable>"]


def test_array_indexed_by_an_enumeration_is_not_taken_for_one_element(tmp_path, host):
    dies = host.root()
    array = dies.add("array", True, type=dies.add("base", name="char", size=1))
    dies.add("enumeration", size=1)
    dies.close()
    dies.add("typedef", name="x", type=array)
    assert "size" not in results("type", host.write(tmp_path / "a", dies.sections()), "x")[0]


def test_cie_with_an_address_size_of_its_own(tmp_path, host):
    cie = b"\xff" * 4 + bytes([4, 0, 4, 0, 1, 0x78, 16, 0x0C, 7, 8])
    fde = struct.pack("<III", 0, host.start, CODE_SIZE) + bytes([0x41, 0x0E, 24])
    path = host.write(tmp_path / "a", {"frame": with_length(cie) + with_length(fde)})
    theirs = run("llvm-dwarfdump-22", "--debug-frame", path).stdout
    assert f"{host.start + 1:#x}: CFA=RSP+24" in theirs
    assert "cfa=rsp+24" in clew("dwarf", "cfi", "--address", hex(host.start + 1), path).stdout


def test_return_address_state_that_is_set_and_not_toggled(tmp_path):
    """DW_CFA_AARCH64_set_ra_state has two operands, which would also pass for instructions."""
    rows = []
    for escape in ["", ".cfi_escape 0x2b, 2, 0x7e\n"]:
        source = f".cfi_startproc\nnop\n{escape}.cfi_def_cfa_offset 16\nnop\n.cfi_endproc\n"
        (tmp_path / "a.s").write_text(source)
        path = build(tmp_path / "a.o", "aarch64-linux-gnu-gcc", "-c", tmp_path / "a.s")
        rows.append(results("cfi", path))
    assert rows[0] == rows[1] and [row["cfa"] for row in rows[1]] == ["sp", "sp+16"]


def test_line_table_of_several_units_is_shown_once(tmp_path, host):
    dies = Dies()
    roots = [dies.encode("unit", low=host.start + i, length=1, lines=0) for i in range(3)]
    program = b"\0\x09\x02" + struct.pack("<Q", host.start) + b"\x01\x02\0\x01\x01"
    sections = {"info": b"".join(map(unit, roots)), "abbrev": dies.abbreviations()}
    path = host.write(tmp_path / "a", {**sections, "line": line_table([b"a.c"], program)})
    theirs = re.findall(r"^0x0{8}\w+", run("llvm-dwarfdump-22", "--debug-line", path).stdout, re.M)
    assert re.findall(r"^0x\w+", clew("dwarf", "lines", path).stdout, re.M) == theirs != []
    assert len(results("lines", "--source", "a.c:1", path)) == 1


def test_type_unit_takes_its_folder_from_the_line_table(tmp_path):
    flags = ["-gdwarf-5", "-fdebug-types-section", "-o", tmp_path / "a"]
    run("g++", *flags, f"files/{TEMPLATES.name}", cwd=TEMPLATES.parent.parent)
    text = clew("dwarf", "find", tmp_path / "a", "Polygon<3>").stdout
    assert set(re.findall(r'DW_AT_decl_file "(.*)"', text)) == {str(TEMPLATES)}


@pytest.mark.parametrize("cpu, least", [("x86_64", 85), ("i386", 50), ("aarch64", 113)])
def test_registers_are_named_as_readelf_names_them(tmp_path, cpu, least):
    numbers = [n for n in range(128) if (cpu, n) not in [("aarch64", 32), ("aarch64", 34)]]
    escapes = "".join(f".cfi_escape 7, {uleb(number)[0]}\n" for number in numbers)
    (tmp_path / "a.s").write_text(f".cfi_startproc\n{escapes}nop\n.cfi_endproc\n")
    path = build(tmp_path / "a.o", "clang-22", f"--target={cpu}-linux", "-c", tmp_path / "a.s")
    frames = run("readelf", "-wf", path).stdout
    theirs = re.findall(r"DW_CFA_undefined: \D*\d+(?: \((.*)\))?", frames)
    ours = re.findall(r"(\S+)=undefined", clew("dwarf", "cfi", path).stdout)
    assert len(ours) == len(theirs) == len(numbers)
    named = [pair for pair in zip(ours, theirs) if not pair[0].startswith("reg")]
    assert len(named) > least and [mine for mine, _ in named] == [due for _, due in named]


def test_package_whose_string_offsets_are_wider_than_its_units(tmp_path):
    (tmp_path / "a.c").write_text("struct point { int across, down; } origin; int main() {}\n")
    program = build(tmp_path / "a", "clang-22", "-g", "-gsplit-dwarf", tmp_path / "a.c")
    run("llvm-dwp-22", "-dwarf64-str-offsets-promotion=always", "-e", program, "-o", "a.dwp",
        cwd=tmp_path)
    next(tmp_path.glob("*.dwo")).unlink()
    members = results("type", program, "point")[0]["members"]
    assert [member["name"] for member in members] == ["across", "down"]
