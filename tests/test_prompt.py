"""`clew debug` beside gdb: the same scripts print the same."""

import re

import pytest
from prompt_support import (
    GDB,
    OURS,
    PYTHON,
    answers,
    assert_same,
    blurred,
    build_subject,
    line_of,
    talk,
)
from support import C_COMPILERS, CXX_COMPILERS, PROGRAMS, build, run


def at(name):
    return line_of("tour.c", name)


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    """At fixed addresses, since before a run gdb shows those of the file."""
    return build_subject(tmp_path_factory.mktemp("tour"), "gcc", "tour.c", "-no-pie")


def test_before_the_program_runs(tour):
    assert_same(
        tour,
        f"""
        bt
        next
        continue
        kill
        info frame
        info locals
        info threads
        info registers
        info breakpoints
        info display
        info sharedlibrary
        print total
        print origin
        print *origin.next
        print nothing
        print $unset
        print/x ratios[1] > 1
        print sizeof(point)
        list square
        list
        list 3,5
        list tour.c:{at("twice")}
        list ,12
        info line square
        info line tour.c:{at("area")}
        info address square
        info address total
        info symbol main
        info symbol (char *)&origin + 4
        info functions ^squa
        info variables ^total$
        info types ^color$
        ptype point
        ptype origin.next
        ptype enum color
        ptype ratios
        ptype square
        ptype origin.compare
        whatis origin
        whatis point
        whatis &origin.name
        frobnicate
        delete 77
        """,
    )


def test_breakpoints(tour):
    assert_same(
        tour,
        f"""
        break square
        tbreak tour.c:{at("loop")}
        break twice
        break *descend
        dprintf {at("squared")},"area %d of %s\\n", area, label
        ignore 1 2
        condition 1 side > 0
        info breakpoints
        run
        continue
        continue
        disable 3
        continue
        info breakpoints
        tbreak +2
        continue
        enable once 3
        continue
        info breakpoints 3
        delete 1 3-4
        continue 3
        bt
        clear *descend
        break descend if depth == 0
        continue
        rbreak ^moved
        continue
        continue
        print $_exitcode
        info breakpoints
        """,
    )


def test_frames_and_running_to_places(tour):
    assert_same(
        tour,
        f"""
        start
        next 3
        step
        info args
        next
        step
        bt
        up
        up 5
        up
        down
        frame 0
        down
        frame 7
        finish
        finish
        finish
        until
        until
        tbreak descend if depth == 2
        continue
        until {at("descended")}
        bt -1
        bt 1
        frame 1
        finish
        advance moved
        stepi
        nexti 2
        finish
        list
        list -
        frame function main
        """,
    )


def test_printing(tour):
    assert_same(
        tour,
        f"""
        break {at("squared")} if side == 3
        run
        bt full 1
        info locals
        print corner
        print $.next
        print *$
        print $$2.name
        print/x area
        print/c 104
        print/t area
        print
        set var area = 12
        set total += 100
        set $kept = corner
        set $count = 5
        print $count++ + $count
        output label
        output/x corner.y
        echo one\\ttwo \\101\\n
        printf "%5d|%-4x|%s|%.2f|%c|%lu|%%|%5s\\n", area, -1, label, ratios[1], 65, -1, corner.name
        printf "%d %d\\n", 1
        x/6xw &origin
        x
        x/3dg &origin
        x/10c origin.name
        x/2s label
        x/3fg ratios
        x/2tb &total
        x/3uh &far
        x/a &origin.next
        x/-2xw &ratios[1]
        x/x 8
        print *(int *)8
        display total
        display/x area
        info display
        finish
        print $kept
        print $1.x
        undisplay 1
        next
        set print pretty on
        print far
        set print elements 2
        print ratios
        info registers rip
        """,
    )


def test_watchpoints(tour):
    assert_same(
        tour,
        """
        watch total
        run
        continue
        info watchpoints
        condition 1 total > 30
        continue
        delete
        tbreak moved
        continue
        awatch from.x
        continue
        continue
        delete
        rwatch -l origin.y
        continue
        """,
    )


def test_signals_and_a_core(tour, tmp_path):
    assert_same(
        tour,
        """
        info signals SIGALRM
        run crash
        bt
        continue
        print $_exitsignal
        handle SIGUSR1 nostop noprint nopass
        info signals SIGUSR1
        run signal
        """,
    )
    core = tmp_path / "core"
    answers(GDB, ["run crash", f"gcore {core}"], tour)
    assert_same(None, "bt\nprint sum\nlist\nx/2dw &far\nnext\nframe", tour, core)


def test_a_cores_damaged_program_is_warned_of(tour, tmp_path):
    core = tmp_path / "core"
    answers(GDB, ["run crash", f"gcore {core}"], tour)
    cut = tmp_path / "cut"
    cut.write_bytes(tour.read_bytes()[:-100])
    assert "warning" not in talk(*OURS, "--batch", tour, core)[1]
    assert f"warning: {cut}: section headers" in talk(*OURS, "--batch", cut, core)[1]


def test_catchpoints_and_a_command_in_each_frame(tmp_path):
    program = build(tmp_path / "throws", "g++", "-g", PROGRAMS / "dap" / "throws.cc")
    script = """
        catch throw
        catch catch
        run
        frame apply all -q print 1
        frame apply -1 print table.id
        continue
        info breakpoints
    """
    # gdb stops at libstdc++'s probes, a few instructions on, and names it by its link.
    assert_same(program, script, blur=lambda text: re.sub(" from .*", "", blurred(text)))


def test_threads(tour):
    found = assert_same(
        tour,
        """
        break work
        run
        thread
        thread apply 2 bt 1
        print $_thread
        break square thread 1
        thread 9
        delete
        thread 2
        """,
        "thread",
    )
    assert 'Thread 2 "tour" hit Breakpoint 1, work' in found[1]


def test_a_script_with_blocks_and_breakpoint_commands(tour, tmp_path):
    script = tmp_path / "script"
    script.write_text(
        """
        # Walks a list.
        define names
          set $node = $arg0
          while $node
            if $node->x > $arg1
              printf "%s is far\\n", $node->name
            else
              printf "%s is near\\n", \\
                $node->name
            end
            set $node = $node->next
          end
        end

        break square
        commands
          silent
          print side
          if side == 1
            names &origin 10
          end
          continue
          echo never\\n
        end
        break square if side == 4
        break moved
        commands
          info args
        end
        run
        echo done\\n
        """
    )
    assert "far is far" in assert_same(tour, f"source {script}")[0]


def without_addresses(text):
    return re.sub(r"0x[0-9a-f]+|0xSTACK", "0x", blurred(text))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_c(compiler, level, tmp_path):
    assert_same(
        build_subject(tmp_path, compiler, "walk.c", level),
        """
        break height if root != 0
        run
        continue 3
        print *root
        bt
        delete
        finish
        tbreak apply
        continue
        info args
        finish
        break planted
        ignore 3 20
        continue
        print key
        print used
        """,
        blur=without_addresses,
    )


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_cxx(compiler, level, tmp_path):
    assert_same(
        build_subject(tmp_path, compiler, "walk.cc", level),
        """
        break Box::area
        ignore 1 7
        run
        bt 2
        print width
        print this->id
        whatis *this
        finish
        delete
        ptype Guard
        tbreak larger<double>
        continue
        finish
        """,
        blur=without_addresses,
    )


@pytest.mark.parametrize("level", ["0", "2"])
def test_rust(level, tmp_path):
    # Before 1.65 nothing marks a result that was optimized away, so clew vouches for none.
    is_unmarked = level != "0" and int(run("rustc", "--version").stdout.split(".")[1]) < 65

    def blur(text):
        text = without_addresses(text)
        return text.replace("$2 = 18", "$2 = <unavailable>") if is_unmarked else text

    assert_same(
        build_subject(tmp_path, "rustc", "walk.rs", f"-Copt-level={level}"),
        f"""
        start
        break walk.rs:{line_of("walk.rs", "add")}
        ignore 2 2
        continue
        bt
        print amount
        ptype walk::Tally
        ptype walk::Shape
        finish
        delete
        tbreak walk::round_of
        continue
        print seed
        """,
        blur=blur,
    )


def test_python():
    assert_same(
        PYTHON,
        """
        break builtin_divmod
        run
        bt 16
        print *args[0]
        print ((PyLongObject *)args[1])->ob_digit[0]
        print args[0]->ob_type->tp_name
        next 3
        step
        finish
        up
        info args
        ptype PyObject
        continue
        """,
        *["-I", "-S", "-c", "divmod(17, 5)"],
        blur=without_addresses,
    )
