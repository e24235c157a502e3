"""Some tests need what not every checkout has. CI has all of it, and leaves none of them out."""

import os
import signal

import pytest

pytest.register_assert_rewrite(
    "support", "reports", "tool_support", "control_support", "core_support", "dap_support")

pytest_plugins = ["recordings"]

# Each marker, what it needs, and whether that is here.
NEEDS = {
    "samples": ("the public files in $CLEW_SAMPLES", "CLEW_SAMPLES" in os.environ),
    "newer": ("the newer Go, delve and DAP client in $CLEW_NEWER", "CLEW_NEWER" in os.environ),
    "root": ("root, to act as another user or mount", os.geteuid() == 0),
    "unsanitized": ("a build without sanitizers", not os.environ.get("CLEW_SANITIZE")),
}


def pytest_configure(config):
    for marker, (need, _) in NEEDS.items():
        config.addinivalue_line("markers", f"{marker}: needs {need}")


def pytest_collection_modifyitems(config, items):
    unmet = {marker for marker, (_, is_met) in NEEDS.items() if not is_met}
    if os.environ.get("CI"):
        unmet &= {"unsanitized"}
    left_out = [item for item in items if unmet & {mark.name for mark in item.iter_markers()}]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture(autouse=True)
def hang_is_a_failure():
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the test hangs"))
    signal.alarm(300)
    yield
    signal.alarm(0)
