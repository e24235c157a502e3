"""The debugger's watchpoints, and the frames that they end with."""

from control_support import line

pytest_plugins = ["control_support"]


def test_watchpoints_see_changes_in_every_thread_and_run(debugger, subject):
    debugger("break", "change_things")
    debugger("launch", subject, "change")
    debugger("go")
    debugger("watch", "watched.count", 0)
    debugger("watch", "watched.high", 0)
    for _ in range(2):
        stops = [debugger("go") for _ in range(3)]
        assert [(stop["old"], stop["new"]) for stop in stops] == [(0, 1), (0, 9), (1, 5)]
        assert stops[2]["function"] == "change_watched"
        debugger.finish()
        debugger("launch", subject, "change")
        debugger("go")


def test_a_watchpoint_on_a_local_ends_with_its_frame(debugger, subject):
    debugger("temporary", debugger("line", "subject.c", line("counts down"))["id"])
    debugger("launch", subject, "change")
    debugger("go")
    debugger("watch", "left", 0)
    assert "error" in debugger.ask("watch", "recovery", 0)
    assert [debugger("go")["new"] for _ in range(2)] == [1, 0]
    stop = debugger("go")
    assert (stop["reason"], stop["function"]) == ("out of scope", "change_things")
    debugger.finish()


def test_a_watchpoint_that_is_deleted_while_running_has_no_end(debugger, subject):
    debugger("temporary", debugger("line", "subject.c", line("spin 3"))["id"])
    debugger("launch", subject, "spin", 1)
    debugger("go")
    number = debugger("watch", "left", 0)["id"]
    debugger("resume")
    debugger("delete", number)
    assert debugger("wait", -1)["reason"] == "ended"


def test_a_watched_local_whose_frame_is_left_by_a_jump(debugger, subject):
    debugger("line", "subject.c", line("/* abandons */"))
    debugger("launch", subject, "abandon")
    debugger("go")
    debugger("watch", "doomed", 0)
    assert debugger("go")["reason"] == "out of scope"
    debugger.finish()


def test_a_watched_address_on_the_stack_outlasts_its_frame(debugger, subject):
    debugger("temporary", debugger("line", "subject.c", line("counts down"))["id"])
    debugger("launch", subject, "change")
    debugger("go")
    debugger("watch", f"*(int *){debugger('print', '(long)&left')['value']}", 0)
    assert [debugger("go")["new"] for _ in range(2)] == [1, 0]
    assert debugger("go")["reason"] != "out of scope"


def test_a_watched_local_is_followed_when_go_moves_its_stack(debugger, busy):
    debugger("line", "busy.go", line("// tallies", "busy.go"))
    debugger("launch", busy)
    debugger("go")
    before = debugger("print", "&sum")["value"]
    debugger("watch", "sum", 0)
    assert [debugger("go").get("new") for _ in range(2)] == [2, 5003]
    assert debugger("print", "&sum")["value"] != before
    assert debugger("go")["reason"] == "out of scope"
