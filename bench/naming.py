"""Traces that are named again and again, by the library and by the interfaces that it serves."""

from collections.abc import Iterator

from backtrace import libraries as unwinders
from backtrace import take_turns, totals, with_variables
from crash import libraries as symbolizers
from harness import OURS, PROGRAMS, Command, Row, Setup, output_of, require

PEER_OF = {
    "backtrace_full": "libbacktrace",
    "backtrace_pcinfo": "libbacktrace",
    "backtrace_syminfo": "libbacktrace",
    "backtrace_symbols": "glibc",
    "unw_get_proc_name": "libunwind",
    "clew_record": "glibc's dladdr",
    "clew_space_symbolize": "libbacktrace",
    "clew_symbolize_recorded": "libbacktrace",
    "clew_print_stack": "libbacktrace",
}
COUNTS = [1, 10_000, 100_000]
# After these, what python allocates comes to depend on addresses.
REPEATABLE_TRACES = 5000
# These peers search a symbol table from its start for each frame, and would take minutes.
SLOW = {"backtrace_symbols": 10, "unw_get_proc_name": 100, "clew_record": 10}
# It quotes source lines too, and is for people to read.
SLOW["clew_print_stack"] = 10


def milliseconds(output: str) -> float:
    return totals(output)["nanoseconds"] / 1e6


def rows(setup: Setup) -> Iterator[Row]:
    links = [*unwinders(setup).values(), *symbolizers(setup).values()]
    python = setup.tool("python3.11d")
    if len(links) < 4 or not python:
        return
    our_unwinder, their_unwinder, our_symbolizer, their_symbolizer = links
    options = ["-O2", "-shared", "-fPIC", "named_traces.c"]
    ours = setup.compile("named-traces.so", "gcc", *options, *our_symbolizer, *our_unwinder)
    peers = [*their_symbolizer, *their_unwinder]
    theirs = setup.compile("named-traces-peer.so", "gcc", *options, *peers)
    # Only a preloaded library comes before the program's libc.
    our_preload = f"{ours} {setup.build / 'libclew-compat.so'}"
    for way, peer in PEER_OF.items():
        for count in (max(1, count // SLOW.get(way, 1)) for count in COUNTS):
            variables = {"TRACER": way, "TRACE_COUNT": str(count), "PYTHONHASHSEED": "0"}
            variables["PYTHONMALLOC"] = "malloc"
            # Through env, so that the program that measures is not traced itself.
            commands = {
                name: Command(
                    ["env", f"LD_PRELOAD={library}", python, PROGRAMS / "allocating.py"],
                    environment=variables,
                )
                for name, library in {OURS: our_preload, peer: theirs}.items()
            }
            few = str(min(count, REPEATABLE_TRACES))
            short = [with_variables(command, TRACE_COUNT=few) for command in commands.values()]
            found = [totals(output_of(command)) for command in short]
            require(len({(f["frames"], f["digest"]) for f in found}) == 1, f"{way}: {found}")
            size = f"python3.11d, {count:,}"
            yield Row(way, size, take_turns(setup, commands, milliseconds, 2))
