import os

import pytest

pytest.register_assert_rewrite("support")


def pytest_configure(config):
    config.addinivalue_line("markers", "samples: reads the public files in $CLEW_SAMPLES")


def pytest_collection_modifyitems(config, items):
    """The public samples are other people's files, which a checkout does not have."""
    if "CLEW_SAMPLES" not in os.environ:
        needy = [item for item in items if item.get_closest_marker("samples")]
        config.hook.pytest_deselected(items=needy)
        items[:] = [item for item in items if item not in needy]
