"""The systems that the in-process unwinder runs on, and building programs for each."""

import fcntl
import functools
from dataclasses import dataclass

from support import BUILD, PROGRAMS, ROOT, SANITIZERS, build, run

INPROCESS = PROGRAMS / "inprocess"
SIGNED = "-mbranch-protection=standard"
QEMU = ("qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu")


@functools.cache
def port(name, compiler, processor, flags=""):
    """A build of the library with libc alone. It is kept, so a later run rebuilds what changed."""
    folder = BUILD / "ports" / name
    dependencies = ["ISAL", "ZSTD", "LZMA", "LZ4", "LIBIBERTY", "DEBUGINFOD"]
    settings = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": processor,
        "CMAKE_C_COMPILER": compiler,
        "CMAKE_C_FLAGS": f"-O1 {flags}",
        "CMAKE_BUILD_TYPE": "None",
        "CLEW_BUILD_COMMAND": "OFF",
        "CLEW_WERROR": "ON",
        **{f"CLEW_WITH_{dependency}": "OFF" for dependency in dependencies},
    }
    options = [f"-D{key}={value}" for key, value in settings.items()]
    targets = ["clew_static", "clew_eh", "clew_eh_static", "clew_throw"]
    folder.mkdir(parents=True, exist_ok=True)
    # Tests run in several processes, and any of them may be the first to need it.
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *options)
        run("ninja", "-C", folder, *targets, timeout=600)
    return folder


@dataclass(frozen=True)
class Host:
    name: str
    cc: str = "gcc"
    cxx: str = "g++"
    flags: tuple = ()
    emulator: tuple = ()

    @property
    def libraries(self):
        if self.cc == "musl-gcc":
            return port("musl", self.cc, "x86_64")
        return port("aarch64", self.cc, "aarch64", SIGNED) if self.emulator else BUILD

    def compile(self, output, source, *options):
        """A sanitizer's frames and handlers would be in the way, so only its runtime is linked."""
        compiler = self.cxx if str(source).endswith(".cc") else self.cc
        common = ["-O2", "-D_GNU_SOURCE", f"-I{ROOT / 'include'}", "-pthread", *self.flags]
        if not SANITIZERS or self.libraries != BUILD or "-shared" in options:
            return build(output, compiler, *common, INPROCESS / source, *options)
        runtimes = ["-Wl,--no-as-needed", "-lasan", "-lubsan"]
        return build(output, compiler, *runtimes, *common, INPROCESS / source, *options)

    def client(self, output, source, *options):
        return self.compile(output, source, *options, self.libraries / "libclew.a")

    def plugins(self, folder, *options):
        """Two libraries that differ only in the size of a frame."""
        common = ["plugin.c", "-shared", "-fPIC", *options]
        return [self.compile(folder / f"{n}.so", *common, f"-DFRAME_SIZE={n}") for n in (256, 384)]

    def run(self, *command, preload=None, **options):
        if preload:
            setting = ["-E"] if self.emulator else ["env"]
            command = (*setting, f"LD_PRELOAD={preload}", *command)
        return run(*self.emulator, *command, timeout=20, **options)

    def passes(self, *command, **options):
        return self.run(*command, **options).stdout == "ok\n"


GLIBC = Host("glibc")
CLANG = Host("clang", "clang-22", "clang++-22", ("-fuse-ld=lld", "-fno-omit-frame-pointer"))
STATIC = Host("static", flags=("-static",))
# A weak reference to a wrapper that nobody defines is null, as it is under glibc 2.34.
OLD_GLIBC = Host("old glibc", flags=("-Wl,--wrap=_dl_find_object",))
MUSL = Host("musl", "musl-gcc")
STATIC_MUSL = Host("static musl", "musl-gcc", flags=("-static",))
AARCH64 = Host("aarch64", "aarch64-linux-gnu-gcc", "aarch64-linux-gnu-g++", (SIGNED,), QEMU)
