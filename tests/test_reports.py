"""Values, goroutines and notes in both forms of a report, and on their way through resolve."""

import json

import pytest

from file_support import build_id
from support import build, build_client, clew, run, symbols

ODD = '"\x1b[2J\n#1 0x2 in ?? (/absent+0x1) (BuildId: ab)"'


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    program = build_client(tmp_path_factory.mktemp("client") / "report", "gcc", "made_up_report.c")
    return lambda style, count: run(program, style, count).stdout


def test_json_has_each_goroutine_and_each_inlined_functions_values(made_up):
    document = json.loads(made_up("json", 3))
    assert [goroutine["id"] for goroutine in document["goroutines"]] == [1, 2, 3]
    last = document["goroutines"][2]
    assert (last["state"], last["wait_reason"], last["parent"]) == ("waiting", "chan receive", 7)
    assert [frame["function"] for frame in last["creator"]] == ["inner", "outer"]
    inner, outer = last["frames"]
    assert inner["args"] == [{"name": "n", "value": "1"}] and "locals" not in inner
    assert outer["args"] == [] and outer["locals"] == [{"name": "text", "value": ODD}]
    assert document["notes"] == ["a note\x1b"]


def test_text_groups_only_goroutines_whose_values_are_equal(made_up):
    text = made_up("text", 5)
    assert "\n4 goroutines, waiting (chan receive): 1-2 4-5\n" in text
    assert "\nGoroutine 3, waiting (chan receive):\n" in text
    assert "[inlined]\n      arg   n = 1\n" in text and "a.go:2\n      local n = 1\n" in text
    assert "  created by inner at /absent/a.go:1 in goroutine 7\n" in text
    assert "\x1b" not in text and 'text = "\\x1b[2J\\x0a#1' in text and "\na note\\x1b\n" in text


def test_a_hundred_thousand_goroutines_make_two_groups(made_up):
    text = made_up("text", 100_000)
    assert "\n66667 goroutines" in text and "\n33333 goroutines" in text and text.count("#0") == 4


@pytest.mark.parametrize("style", ["text", "json"])
def test_resolve_takes_no_value_for_a_frame(made_up, style):
    done = clew("resolve", input=made_up(style, 3))
    assert (done.stdout, done.stderr) == (made_up(style, 3), "")


def test_resolve_fills_in_goroutines_and_leaves_frames_that_have_values(tmp_path):
    program = build(tmp_path / "hangs", "gcc", "-g", "hangs.c")
    address = hex(symbols(program)["main"][0])
    raw = {"pc": address, "module": str(program), "build_id": build_id(program),
           "module_address": address, "module_unchecked": True, "found_by": "registers"}
    held = {**raw, "args": [{"name": "module_address", "value": "{"}]}
    before = {"threads": [], "goroutines": [{"id": 1, "frames": [held, raw], "creator": [raw]}]}
    (after,) = json.loads(clew("resolve", input=json.dumps(before)).stdout)["goroutines"]
    assert after["frames"][0] == held
    for frame in after["frames"][1], after["creator"][0]:
        assert frame["function"] == "main" and frame["module_unchecked"]
