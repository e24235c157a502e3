"""Building and running programs that report on themselves.

They fault on purpose and replace malloc, so they are built without sanitizers even when the library
has them. The sanitizer's runtime then comes in with the library, and is told to stand back.
"""

import json
import os
import resource

from support import BUILD, PROGRAMS, ROOT, SANITIZERS, build, run

SOURCES = PROGRAMS / "crash"
PRELOAD = BUILD / "libclew-crash.so"
COMPAT = BUILD / "libclew-compat.so"
LINK_CLEW = [f"-I{ROOT / 'include'}", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lclew"]
STAND_BACK = (
    "verify_asan_link_order=0:detect_leaks=0:use_sigaltstack=0:"
    "handle_segv=0:handle_sigbus=0:handle_sigfpe=0"
)


def build_plain(output, source, *arguments, compiler=None):
    compiler = compiler or ("g++" if source.endswith(".cc") else "gcc")
    own_malloc = ["-DKEEP_MALLOC"] if SANITIZERS else []  # the runtime allocates at a longjmp
    flags = ["-O2", "-g", "-D_GNU_SOURCE", "-pthread", *own_malloc]
    return build(output, compiler, *flags, SOURCES / source, *arguments)


def environment(**settings):
    return {**os.environ, "ASAN_OPTIONS": STAND_BACK, **{k: str(v) for k, v in settings.items()}}


def limit_stack_and_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))


def run_plain(*command, cwd=None, **settings):
    env = environment(**settings)
    return run(*command, check=False, env=env, cwd=cwd, preexec_fn=limit_stack_and_core, timeout=60)


def preloaded(*command, **settings):
    return run_plain(*command, LD_PRELOAD=PRELOAD, **settings)


def only_thread(text):
    """The text holds one report and nothing after it."""
    (thread,) = json.loads(text[text.index('{"pid"'):])["threads"]
    return thread


def without_pcs(thread):
    return [{k: v for k, v in frame.items() if k != "pc"} for frame in thread["frames"]]
