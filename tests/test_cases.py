"""Ordinary programs that break other tools, each with a known answer."""

import pytest

PLUGIN = ("-fPIC", "-shared")
NOW = ("-Wl,-z,now",)

# name: the leaking function, its blocks and bytes, and the flags of the program's build
SIMPLE = {
    "fork_threads.c": ("leak_per_process", 21, 21189, ()),
    "exec_chain.c": ("leak_after_exec", 5, 5095, ()),
    "close_all_fds.c": ("leak_after_close", 6, 6186, ()),
    "signal_handlers.c": ("leak_in_handler", 3, 3183, NOW),
    "small_fibers.c": ("leak_in_fiber", 8, 8504, NOW),
    "alloc_family.c": ("leak_each_kind", 8, 307232, ()),
    "own_allocator.c": ("leak_mixed_calls", 5, 5545, ("-ljemalloc",)),
    "short_threads.c": ("leak_in_thread", 20, 23020, ()),
    "loader_lock.c": ("leak_beside_loader", 5, 5905, ()),
    "jit_registered.cpp": ("leak_in_catch", 3, 3579, ()),
}


def check(work, program, function, blocks, size, status=0):
    assert work.run(program, status=status).stdout == "done\n"
    assert work.live(function) == (blocks, size)
    report = work.report()
    assert report["run"]["gaps"] == []
    return report


def lost_bytes(report):
    errors = [f for f in report["findings"] if f["severity"] == "error"]
    assert {f["kind"] for f in errors} <= {"lost"}
    return sum(f["bytes"] for f in errors)


@pytest.mark.parametrize("source", SIMPLE)
def test_case(work, source):
    function, blocks, size, flags = SIMPLE[source]
    report = check(work, work.build(f"cases/{source}", *flags), function, blocks, size)
    # The program's own signal stack stays mapped, with the last pointer still on it.
    assert size - lost_bytes(report) in ({0, 1061} if source == "signal_handlers.c" else {0})


def test_unloaded_plugins_that_shared_an_address(work):
    for name, size in (("leak_in_first", 1033), ("other_plugin", 16)):
        defines = (f"-DPLUGIN={name}", f"-DSIZE={size}")
        work.build("cases/dlclose_reuse.c", *PLUGIN, *defines, output=f"dlclose_reuse.{name}.so")
    check(work, work.build("cases/dlclose_reuse.c"), "leak_in_first", 3, 3099)
    assert work.live("other_plugin") == (3, 48)


def test_constructors_and_destructors_of_a_library(work):
    work.build("cases/outside_main.c", *PLUGIN, "-DLIBRARY", output="liboutside.so")
    program = work.build("cases/outside_main.c", "-L.", "-loutside", "-Wl,-rpath,$ORIGIN")
    assert lost_bytes(check(work, program, "leak_outside_main", 2, 2098)) == 2098


def test_cxx_plugin_in_a_c_host(work):
    source = "cases/cxx_plugin_unwind.cpp"
    work.build(source, *PLUGIN, "-DPLUGIN", output="cxx_plugin_unwind.so")
    check(work, work.build(source, "-fno-exceptions", compiler="cc"), "leak_before_throw", 7, 7483)


def test_killed_from_outside(work):
    work.run(work.build("cases/killed.c"), status=137)
    assert work.live("leak_before_kill") == (11, 12419)
    (gap,) = work.report()["run"]["gaps"]
    assert "killed was not scanned" in gap
    assert "killed by signal 9" in work.track("report", work.record).stdout


def test_static_program_is_never_clean(work):
    result = work.run(work.build("cases/static_binary.c", "-static"))
    assert result.stdout == "done\n"
    assert "statically linked" in result.stderr
    assert not work.report()["run"]["complete"]
    work.gate(status=3)
