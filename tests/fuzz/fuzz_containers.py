import gzip
import lzma

from inputs import TALLY, TEMPLATES, compile_small, other_file
from support import run


def copy(path, *options):
    run("llvm-objcopy-22", *options, path, path.with_name("copy"))
    return path.with_name("copy").read_bytes()


def elf_programs(folder):
    program = compile_small(folder / "a", "gcc", TALLY, "-g1", "-shared", "-fPIC")
    yield program.read_bytes()
    yield copy(program, "--strip-sections")
    yield copy(program, "--compress-debug-sections=zlib")
    yield copy(program, "--compress-debug-sections=zstd")
    debug = copy(program, "--only-keep-debug")
    link = f"--add-gnu-debuglink={folder / 'copy'}"
    yield copy(program, "--strip-all", link) + other_file("copy", debug)
    (folder / "mini").write_bytes(lzma.compress(copy(program, "--strip-debug"), preset=0))
    yield copy(program, "--strip-all", f"--add-section=.gnu_debugdata={folder / 'mini'}")
    for cpu in ["aarch64", "i386", "powerpc64"]:
        flags = [f"--target={cpu}-linux-gnu", "-fuse-ld=lld", "-g1", "-shared", "-fPIC"]
        yield compile_small(program, "clang-22", TALLY, *flags).read_bytes()


def objects(folder):
    systems = ["x86_64-linux", "i386-linux", "riscv64-linux", "mips64el-linux", "x86_64-mingw32"]
    for system in systems:
        flags = [f"--target={system}", "-c", "-g1"]
        yield compile_small(folder / "a.o", "clang-22", TEMPLATES, *flags).read_bytes()
    member = compile_small(folder / "a_member_with_a_long_name.o", "gcc", TALLY[1:], "-c", "-g1")
    yield lzma.compress(member.read_bytes(), preset=0)
    yield gzip.compress(member.read_bytes(), mtime=0)
    run("zstd", "-f", member, "-o", folder / "a.zst")
    yield (folder / "a.zst").read_bytes()
    flags = ["-c", "-g1", "-Wa,--crel,--allow-experimental-crel"]
    yield compile_small(folder / "a.o", "clang-22", TEMPLATES, *flags).read_bytes()
    run("llvm-ar-22", "rcT", "thin.a", member.name, cwd=folder)
    yield (folder / "thin.a").read_bytes() + other_file(".o", member.read_bytes())
    for variant in ["gnu", "bsd"]:
        run("llvm-ar-22", "rc", f"--format={variant}", f"{variant}.a", member.name, cwd=folder)
        yield (folder / f"{variant}.a").read_bytes()


def mach_o(folder):
    flags = ["--target=x86_64-apple-macos11", "-c", "-g1"]
    member = compile_small(folder / "m.o", "clang-22", TALLY[:1], *flags)
    platform = ["-arch", "x86_64", "-platform_version", "macos", "11", "11", "-oso_prefix", "."]
    run("ld64.lld-22", *platform, "-undefined", "dynamic_lookup", "m.o", "-o", "m", cwd=folder)
    run("llvm-lipo-22", "-create", "m.o", "-output", "universal", cwd=folder)
    yield (folder / "universal").read_bytes()
    yield (folder / "m").read_bytes() + other_file("m.o", member.read_bytes())


def pe(folder):
    flags = ["-g1", "-nostdlib", "-shared", "-Wl,--no-insert-timestamp,--build-id,-e,add_cubes"]
    member = compile_small(folder / "w.o", "x86_64-w64-mingw32-gcc", TALLY[1:], "-c", "-g1")
    run("x86_64-w64-mingw32-gcc", *flags, member.name, "-o", "w.dll", cwd=folder)
    yield (folder / "w.dll").read_bytes()


def seeds(folder):
    for kind in (elf_programs, objects, mach_o, pe):
        yield from kind(folder)
