"""The .deb, the tarball, and a build inside another project."""

import re
import shutil
from pathlib import Path

import pytest

from install_support import LIB, assert_names_itself, assert_reports_crash, crashing_program
from support import BUILD, PROGRAMS, ROOT, build, run

pytestmark = pytest.mark.unsanitized

# A function of each library that may be linked in, and the name of its notice.
CONTAINED = {
    "isal_inflate": "libisal",
    "ZSTD_decompressContinue": "libzstd",
    "lzma_code": "liblzma",
    "LZ4F_decompress": "liblz4",
    "rust_demangle_callback": "libiberty",
    "json_loadb": "libjansson",
}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    assert "Warning" not in run("cpack", "-B", folder, cwd=BUILD).stderr
    return folder


@pytest.fixture(scope="module")
def deb(packages):
    (path,) = packages.glob("*.deb")
    return path


@pytest.fixture(scope="module")
def tarball(packages):
    """Unpacked."""
    (packages / "unpacked").mkdir()
    run("tar", "-xf", *packages.glob("*.tar.gz"), "-C", packages / "unpacked")
    (top,) = (packages / "unpacked").iterdir()
    return top


def loaded_libraries(program):
    return [Path(path) for path in re.findall(r"(/\S+) \(0x", run("ldd", program).stdout)]


def copy_into(root, files):
    for file in files:
        (root / file.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, root / file.relative_to("/"))


def assert_works_in(root, prefix):
    """Gives the root libc and a /proc, which is mounted in a namespace that ends with each run."""
    copy_into(root, loaded_libraries(crashing_program(root)))
    (root / "proc").mkdir()
    inside = ["unshare", "--mount-proc", f"--root={root}"]
    assert_reports_crash(*inside, f"/{prefix}/bin/clew", "run", "--", "/crash")

    loader = re.search(r"interpreter: (.*)]", run("readelf", "-l", root / "crash").stdout)[1]
    preload = [loader, "--preload", f"/{prefix}/{LIB}/libclew-crash.so"]
    assert_reports_crash(*inside, *preload, "/crash")

    libraries = f"/{prefix}/{LIB}"
    flags = [f"-I{root}/{prefix}/include", f"-L{root}{libraries}", f"-Wl,-rpath,{libraries}"]
    build(root / "client", "gcc", "-O2", "-g", "-gz", "where_am_i.c", *flags, "-lclew")
    # The client checks itself against glibc's backtrace, which loads this.
    copy_into(root, [Path(run("gcc", "-print-file-name=libgcc_s.so.1").stdout.strip()).resolve()])
    assert_names_itself(*inside, "/client")


def libraries_in(text):
    letters = text.lower().replace("-", "")
    return {library for library in CONTAINED.values() if library.removeprefix("lib") in letters}


def package_files(package):
    return [Path(path) for path in run("dpkg-query", "-L", package).stdout.splitlines()]


@pytest.mark.root
def test_tarball_works_with_libc_alone(tarball, tmp_path):
    shutil.copytree(tarball, tmp_path / "opt/clew", symlinks=True)
    assert_works_in(tmp_path, "opt/clew")


@pytest.mark.root
def test_deb_works_with_what_it_depends_on(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path)
    depends = run("dpkg-deb", "--field", deb, "Depends").stdout
    packages = {entry.split()[0] for entry in depends.split(",")}
    assert packages == {"libc6", "libisal2"}
    copy_into(tmp_path, [file for file in package_files("libisal2") if ".so" in file.name])
    assert_works_in(tmp_path, "usr")


def test_deb_is_laid_out_as_debian_expects(deb, tmp_path):
    run("dpkg-deb", "--raw-extract", deb, tmp_path)
    for path in ["man/man1/clew.1.gz", "zsh/vendor-completions/_clew", "doc/clew/changelog.gz"]:
        assert (tmp_path / "usr/share" / path).is_file()
    notices = (tmp_path / "usr/share/doc/clew/copyright").read_text()
    assert set(re.findall("==== (.*) ====", notices)) == set(CONTAINED.values())
    assert "ldconfig" in (tmp_path / "DEBIAN/triggers").read_text()
    assert "libclew 0 clew (>= " in (tmp_path / "DEBIAN/shlibs").read_text()
    assert "RUNPATH" not in run("readelf", "-d", tmp_path / "usr/bin/clew").stdout


def test_tarball_has_the_notice_of_each_library_in_it(tarball):
    notices = tarball / "share/doc/clew/notices"
    linked = run("nm", "--format=just-symbols", BUILD / "clew").stdout.split()
    contained = {library for name, library in CONTAINED.items() if name in linked}
    assert {"libisal", "libiberty"} <= contained
    for library in contained:
        assert "Copyright" in (notices / library).read_text()
    assert "LESSER GENERAL PUBLIC" in (notices / "common-licenses/LGPL-2.1").read_text()


def test_docs_say_which_file_contains_each_library():
    """By the table whose rows are: files of ours, what is copied in, and what they need."""
    page = (ROOT / "docs/building.md").read_text()
    table = re.search(r"(?s)\| file of ours .*?\n\n", page)[0].splitlines()[2:-1]
    listed = set()
    for _, names, copied, needed, _ in (row.split("|") for row in table):
        for name in re.findall("`(.*?)`", names):
            listed.add(name)
            defined = run("nm", "-j", "--defined-only", BUILD / name).stdout.split()
            found = {library for symbol, library in CONTAINED.items() if symbol in defined}
            assert found == libraries_in(copied), name
            loaded = re.findall(r"NEEDED.*\[(lib\w+)", run("readelf", "-d", BUILD / name).stdout)
            assert set(loaded) - {"libc"} == libraries_in(needed), name
    built = {path.name for path in BUILD.glob("libclew*") if path.suffix in (".so", ".a")}
    assert listed == built - {"libclew_parts.a"} | {"clew"}


def test_fetch_content_from_a_git_url(tmp_path):
    origin = tmp_path / "origin"
    origin.mkdir()
    git = ["git", f"--git-dir={origin}/.git", "-c", "user.name=a", "-c", "user.email=a@a.invalid"]
    run("git", "init", "--initial-branch=main", origin)
    run(*git, f"--work-tree={ROOT}", "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "-m", "The tree under test", cwd=origin)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.18)
        project(user C)
        include(FetchContent)
        FetchContent_Declare(clew GIT_REPOSITORY "file://{origin}" GIT_TAG main)
        FetchContent_MakeAvailable(clew)
        foreach(library clew static)
          add_executable(with_${{library}} "{PROGRAMS}/where_am_i.c")
          target_compile_options(with_${{library}} PRIVATE -g)
          target_link_libraries(with_${{library}} clew::${{library}})
        endforeach()
    """)
    folder = tmp_path / "build"
    options = ["-G", "Ninja", "-DCMAKE_C_COMPILER=clang-22", "-DCLEW_WERROR=ON"]
    options += ["-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"]  # as distributions build
    run("cmake", "-S", tmp_path, "-B", folder, *options)
    built = run("ninja", "-C", folder, timeout=280, check=False)
    assert built.returncode == 0, built.stdout
    assert_names_itself(folder / "with_clew")
    assert_names_itself(folder / "with_static")
    assert_reports_crash(folder / "_deps/clew-build/clew", "run", "--", crashing_program(tmp_path))
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (folder / "CMakeCache.txt").read_text()
    assert not (folder / "CPackConfig.cmake").exists()
