"""`clew dwarf dump` and `cfi` on every sample, against llvm-dwarfdump."""

import re
from pathlib import Path

import pytest
from query_support import assert_same_dies, results
from support import SAMPLES, clew, run

pytestmark = pytest.mark.samples

UNIVERSAL_MAGIC = b"\xca\xfe\xba\xbe"
# LLVM does not follow a debug link.
DEBUG_FILES = {"testfilebazdbgppc64": "testfilebazdbgppc64.debug"}
REGISTER = r"\b(?!cfa|same|undefined)[A-Za-z]\w*"


def slices():
    """Each sample, and the CPU to choose if it is universal."""
    for path in sorted(path for path in SAMPLES.rglob("*") if path.is_file()):
        is_universal = path.read_bytes().startswith(UNIVERSAL_MAGIC)
        for arch in run("llvm-lipo-22", "-archs", path).stdout.split() if is_universal else [None]:
            yield path, arch


def choosing(option, arch):
    return [f"{option}={arch}"] if arch else []


@pytest.fixture
def llvm_dump(tmp_path):
    def dump(path, arch, *options):
        if b".zdebug_" in path.read_bytes():  # which LLVM no longer reads
            run("objcopy", "--decompress-debug-sections", path, tmp_path / path.name)
            path = tmp_path / path.name
        # It fails on a lone .dwo, whose range lists are with the skeleton, but prints every DIE.
        command = ["llvm-dwarfdump-22", *choosing("--arch", arch), *options, path]
        return run(*command, check=False).stdout

    return dump


def dies_by_file(dump, program):
    """We list the units of all files together, and each skeleton with its split unit."""
    files = {}
    for unit in filter(None, dump.split("\n\n")):
        head = re.search(r"at (0x\w+) in (\S+) of (.*?)(?:\((.*)\))?\n", unit)
        offset, section, path, member = head.groups()
        *skeleton, root = re.split(r"^(?=0x\w+: DW_TAG)", unit, flags=re.M)[1:]
        files.setdefault(Path(path), []).append((member, section, int(offset, 16), root))
        for die in skeleton:
            files.setdefault(program, []).append((None, ".debug_info", int(die[:10], 16), die))
    return {path: "\n".join(unit[-1] for unit in sorted(units)) for path, units in files.items()}


def test_dies_of_every_sample_equal_llvms(llvm_dump):
    compared = 0
    for path, arch in slices():
        print(path, arch)
        options = ["--forms", *choosing("--default-arch", arch)]
        files = dies_by_file(clew("dwarf", "dump", *options, path, check=False).stdout, path)
        holder = path.with_name(DEBUG_FILES.get(path.name, path.name))
        for file in {holder, *files}:
            theirs = llvm_dump(file, arch, "--debug-info", "--debug-types", "-F")
            if file in files or "DW_TAG" in theirs:
                assert_same_dies(files[file], theirs)
        compared += bool(files)
    assert compared >= 65


def llvm_cfi(text):
    """Each row's section, FDE, start and end, and its rules, the CFA's first."""
    for section, body in re.findall(r"^(\.\w+) contents:$(.*?)(?=^\.|\Z)", text, re.M | re.S):
        for entry in re.split(r"\n(?=\w{8} )", body):
            head = re.match(r"(\w+) .* FDE .*pc=(\w+)\.\.\.(\w+)", entry)
            if not head:
                continue
            offset, _, last = (int(number, 16) for number in head.groups())
            rows = {int(a, 16): row for a, row in re.findall(r"^  (0x\w+): (.*)", entry, re.M)}
            starts = [start for start in rows if start < last]
            for start, end in zip(starts, starts[1:] + [last]):
                rules = re.split(r"[:,] (?=\w+=)", rows[start].replace("CFA", "cfa"))
                yield (section, offset, start, end), [re.sub(r"\+0$", "", r) for r in rules]


def our_cfi(path, arch):
    for row in results("cfi", path, *choosing("--default-arch", arch), check=False):
        place = (row["section"], *(int(row[key], 16) for key in ("fde", "start", "end")))
        rules = [f"{rule['register']}={rule['rule']}" for rule in row["rules"]]
        yield place, [f"cfa={row['cfa']}", *rules]


def register_name(name):
    """LLVM names AArch64's registers by their low halves, and its vectors by their low bytes."""
    name = name.lower().replace("wsp", "sp")
    return re.sub(r"^w(?=\d)", "x", re.sub(r"^b(?=\d)", "v", name))


def assert_same_rule(mine, other, numbered):
    """`numbered` gathers LLVM's name for each register that we know only by its number."""
    if "DW_OP" in other:
        assert re.findall(r"=\[|DW_OP_\w+", mine) == re.findall(r"=\[|DW_OP_\w+", other)
        mine, other = mine.split("=")[0], other.split("=")[0]
    assert re.sub(REGISTER, "", mine) == re.sub(REGISTER, "", other)
    for ours, theirs in zip(re.findall(REGISTER, mine), re.findall(REGISTER, other), strict=True):
        if ours.startswith("reg") and not theirs.startswith("reg"):
            assert numbered.setdefault(ours, theirs) == theirs
        else:
            assert ours == register_name(theirs)


def test_cfi_rows_of_every_sample_equal_llvms(llvm_dump):
    compared = 0
    for path, arch in slices():
        print(path, arch)
        text = llvm_dump(path, arch, "--eh-frame")
        if path.name in DEBUG_FILES:
            text += llvm_dump(path.with_name(DEBUG_FILES[path.name]), arch, "--debug-frame")
        if "aarch64" in text.partition("\n")[0].partition("file format")[2]:
            # Like readelf, we have no column for whether the return address is signed.
            text = re.sub(r"[:,] reg34=\d", "", text)
        if arch == "i386":  # LLVM lets a relative address carry into bit 32.
            text = re.sub(r"(?<=[x=.])1(?=[0-9a-f]{8}\b)", "", text)
        ours, theirs = sorted(our_cfi(path, arch)), sorted(llvm_cfi(text))
        assert [place for place, _ in ours] == [place for place, _ in theirs]
        numbered = {}
        pairs = {(tuple(mine), tuple(other)) for (_, mine), (_, other) in zip(ours, theirs)}
        for mine, other in {pair for rules in pairs for pair in zip(*rules, strict=True)}:
            assert_same_rule(mine, other, numbered)
        assert len(set(numbered.values())) == len(numbered)
        compared += bool(ours)
    assert compared >= 60
