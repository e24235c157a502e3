from fuzz_core import CPUS, made_up_core
from inputs import compile_small, other_file

TEXTS = r"""
first.next->at.y * (count_t) -1 / sc % 3 << 2 >> uc & ~ul ^ 0x1f | 017
*primes@3, grid[1][2] += 4, &grid[0] - grid, outer++ ? {int} greeting : sizeof(struct node *[2])
greeting == "h\x65\u{6c}lo" && !$_streq(last.name, `raw`) || 'a' < '\n' + $_strlen(greeting)
(float) 1.5e3f / db - .5L + (unsigned __int128) 1_000ull &^ 0b11 + 'twin.c'::twin + inspect::calls
static_cast<node *>(&first) != nullptr, dynamic_cast<a::b<long, char*>>(last), true >= NULL
len(primes[1:3]) + cap(primes[..2]) + int8(fl) + (*[2]uint)(greeting)[1] + first.(*main.T).0
$k = &grid, (*$k)[1], $k += 1u8 as i64, $sp - $$2, string(last.raw) + "x", real(db), grid.len()
(int (*)[3]) grid == nil, "a/b".C, []byte(color), (enum color) 5 <= BLUE, last.low - last.hi
"""


def core_and_program(folder):
    sources = ["expressions/subject.c", "expressions/twin.c"]
    program = compile_small(folder / "a", "gcc", sources, "-O0", "-pie", "-fPIE")
    core = made_up_core(program, *CPUS["x86_64"]).write(folder / "core")
    return other_file("core", core.read_bytes()) + other_file("/a", program.read_bytes())


def seeds(folder):
    files = core_and_program(folder)
    for text in TEXTS.strip().splitlines():
        yield text.encode() + files
        yield text.replace(", ", "\n").encode() + files
    # libFuzzer makes no input longer than its longest seed.
    yield b" " * 1000 + files
