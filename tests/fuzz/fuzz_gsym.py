from inputs import TALLY, compile_small
from support import run


def seeds(folder):
    for flags in [[], ["--target=aarch64_be-linux-gnu", "-fuse-ld=lld"]]:
        program = compile_small(folder / "a", "clang-22", TALLY, *flags)
        run("llvm-gsymutil-22", "--num-threads=1", "--convert", program, "-o", folder / "a.gsym")
        yield (folder / "a.gsym").read_bytes()
