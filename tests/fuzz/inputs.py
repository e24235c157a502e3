"""Making seeds, in the forms that harness/harness.h describes."""

import re
import struct

from support import PROGRAMS, run

TALLY = ["files/main.c", "files/tally.c"]
TEMPLATES = ["files/templates.cpp"]
BARE = ["-nostdlib", "-Wl,-e,main,--build-id=0xabcdef01,-z,noseparate-code,-z,norelro"]
SECTION_ROW = r"^ *\[ *\d+\] (\S+) +(\w+) +(\w+) (\w+) (\w+) "


def compile_small(output, compiler, sources, *flags):
    """A program with no C library, whose bytes do not depend on where it was built."""
    maps = [f"-ffile-prefix-map={path}=." for path in (PROGRAMS, output.parent)]
    link = [] if "-c" in flags else BARE
    words = ["-g", "-O2", "-frandom-seed=1", "-w", *maps, *link, *flags]
    run(compiler, *words, *(PROGRAMS / s for s in sources), "-o", output.name, cwd=output.parent)
    return output


def sections_of(path, wanted=r"\.debug_\w+(\.dwo)?|\.gnu_debugaltlink"):
    """An ELF file as a bare list of the sections whose names match, and the place of its code."""
    image = path.read_bytes()
    is_big = image[5] == 2
    machine = int.from_bytes(image[18:20], "big" if is_big else "little")
    parts = [b"SECS" + struct.pack("<HBB", machine, 4 * image[4], is_big)]
    table = run("readelf", "-SW", path).stdout
    for name, _, *numbers in re.findall(SECTION_ROW, table, re.M):
        address, offset, size = (int(number, 16) for number in numbers)
        if name == ".text" or re.fullmatch(wanted, name):
            contents = b"" if name == ".text" else image[offset:offset + size]
            parts.append(name.encode() + b"\0" + struct.pack("<QQ", address, size) + contents)
    return b"\nSECT".join(parts)


def other_file(path_ending, contents):
    """To append to an input."""
    return b"\nFILE" + path_ending.encode() + b"\0" + contents


def dwarf_seeds(folder):
    """Each version and layout of DWARF."""
    program = folder / "a"
    for compiler, sources, *flags in [
        ("gcc", TALLY, "-gdwarf-2"),
        ("gcc", TALLY, "-gdwarf-5", "-gdwarf64", "-flto"),
        ("gcc", TALLY, "-gdwarf-4", "-m32", "-ffunction-sections"),
        ("g++", TEMPLATES, "-gdwarf-4", "-fdebug-types-section"),
        ("g++", ["query/layouts.cpp"], "-shared", "-fPIC", "-fno-use-cxa-atexit"),
        ("g++", ["query/classes.cpp"], "-shared", "-fPIC", "-gdwarf-3"),
        ("clang-22", TALLY, "-gdwarf-5", "-ffunction-sections", "-gdwarf-aranges"),
        ("clang-22", TALLY, "--target=aarch64_be-linux-gnu", "-fuse-ld=lld"),
        ("clang++-22", TEMPLATES, "-gdwarf-5", "-fdebug-types-section"),
    ]:
        yield sections_of(compile_small(program, compiler, sources, *flags))
    for compiler, version, packer in [("g++", 4, "dwp"), ("clang++-22", 5, "llvm-dwp-22")]:
        flags = [f"-gdwarf-{version}", "-gsplit-dwarf", "-fdebug-types-section"]
        skeleton = sections_of(compile_small(program, compiler, TEMPLATES, *flags))
        split = folder / "a-templates.dwo"
        run(packer, "-o", folder / "a.dwp", split)
        yield skeleton + other_file(".dwo", sections_of(split))
        yield skeleton + other_file(".dwp", sections_of(folder / "a.dwp"))
    twin = compile_small(folder / "b", "gcc", TALLY)
    run("dwz", "-5", "-m", "shared", compile_small(program, "gcc", TALLY), twin, cwd=folder)
    yield sections_of(program) + other_file("shared", sections_of(folder / "shared"))


def named_program(folder):
    """For inputs that are text: the program at /dev/null, whose build id is abcdef01."""
    program = compile_small(folder / "a", "gcc", TALLY, "-g1")
    contents = program.read_bytes()
    return program, other_file("/dev/null", contents) + other_file("ef01.debug", contents)
