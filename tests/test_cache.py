"""The cache of modules."""

import shutil

from support import build, build_client, run, symbols


def test_memory_is_bounded_and_results_outlive_eviction(tmp_path):
    program = build(tmp_path / "program", "gcc", "-g", "hangs.c")
    copies = [shutil.copy(program, tmp_path / f"copy{i}") for i in range(200)]
    client = build_client(tmp_path / "client", "gcc", "cache_client.c")
    assert run(client, f"{symbols(program)['main'][0]:x}", *copies, check=False).stdout == ""
    assert not copies[2].exists()
