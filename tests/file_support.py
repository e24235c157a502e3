"""What the tests of containers and debug files share."""

import re
import shutil

from support import PROGRAMS, build, clew, code_addresses, our_frames, run

SOURCES = PROGRAMS / "files"
MAIN, TALLY, TEMPLATES = SOURCES / "main.c", SOURCES / "tally.c", SOURCES / "templates.cpp"
CALLER = SOURCES / "calls_library.c"
NOTHING = [("??", "??:0")]
BUILT = {}


def build_tally(output, compiler="gcc", *flags):
    return build_once(output, compiler, "-g", "-O2", *flags, MAIN, TALLY)


def build_once(output, *command):
    """For a command that writes one file, whose contents do not depend on where it goes."""
    output.parent.mkdir(parents=True, exist_ok=True)
    if command not in BUILT:
        BUILT[command] = build(output, *command).read_bytes()
    output.write_bytes(BUILT[command])
    return output


def build_id(path):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", path).stdout)[1]


def section_names(path):
    return re.findall(r"^ *\d+ (\S+)", run("llvm-objdump-22", "-h", path).stdout, re.M)


def put(source, destination):
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)
    return destination


def by_build_id(folder, path):
    digits = build_id(path)
    return folder / ".build-id" / digits[:2] / f"{digits[2:]}.debug"


def line_addresses(path, *options):
    """The address of each row of the line tables."""
    table = run("llvm-dwarfdump-22", "--debug-line", *options, path).stdout
    rows = re.findall(r"^(0x[0-9a-f]{16}) (?!.*end_sequence)", table, re.M)
    return sorted({int(row, 16) for row in rows})


def has_inlines(answers):
    return any(len(frames) == 3 for frames in answers)


def has_lines(answers):
    return any(not frames[0][1].endswith(":0") for frames in answers)


def names(answers):
    return [frames[-1][0] for frames in answers]


def complaints(path, addresses, *options, **run_options):
    words = [hex(address) for address in addresses]
    return clew("addr2line", "-fi", *options, "-e", path, *words, **run_options).stderr


class Stripped:
    """A program parted from its debug info, and the answers that it gave while it was whole."""

    def __init__(self, whole, objcopy="objcopy"):
        self.addresses = code_addresses(whole)
        self.answers = our_frames(whole, self.addresses)
        assert has_inlines(self.answers)
        self.debug = whole.with_name(whole.name + ".debug")
        self.program = whole.with_name(whole.name + ".stripped")
        run(objcopy, "--only-keep-debug", whole, self.debug)
        run(objcopy, "--strip-all", f"--add-gnu-debuglink={self.debug}", whole, self.program)
