from inputs import TALLY, compile_small, sections_of

IGNORING = "-Wl,--unresolved-symbols=ignore-all"


def seeds(folder):
    for compiler, sources, *flags in [
        ("gcc", ["odd_frames.S"], "-shared"),
        ("gcc", TALLY, "-Wl,--no-eh-frame-hdr", "-mstackrealign"),
        ("gcc", TALLY, "-fno-asynchronous-unwind-tables", "-m32"),
        ("g++", ["crash/thrower.cc"], IGNORING),
        ("aarch64-linux-gnu-gcc", TALLY, "-mbranch-protection=standard"),
        ("aarch64-linux-gnu-gcc", TALLY, "-mbig-endian", "-fno-asynchronous-unwind-tables"),
    ]:
        program = compile_small(folder / "a", compiler, sources, *flags)
        yield sections_of(program, r"\.eh_frame(_hdr)?|\.debug_frame")
