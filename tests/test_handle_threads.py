"""The handle table under ThreadSanitizer."""

import platform

from harness import HEADERS, LINK_SHARED, ROOT

LIBRARY = ROOT / "libtrack"


def assert_no_race(work, *flags):
    program = work.build("library/threads.c", "-fsanitize=thread", *flags, compiler="gcc")
    # Older runtimes cannot start in the widely randomized address space of newer kernels.
    fixed_addresses = ["setarch", platform.machine(), "-R"]
    if work.execute(*fixed_addresses, "true", status=None).returncode != 0:
        fixed_addresses = []
    assert work.execute(*fixed_addresses, program).stderr == ""


def test_the_table_has_no_race(work):
    sources = [*LIBRARY.glob("table/*.c"), *LIBRARY.glob("api/*.c")]
    # Without the library's hints to the sanitizer, which could hide a race of its own.
    no_hints = ["-D__tsan_acquire=no_acquire_hint", "-D__tsan_release=no_release_hint"]
    assert_no_race(work, "-O0", *no_hints, *HEADERS, "-iquote", LIBRARY, *sources)


def test_a_sanitized_program_sees_no_false_race_through_the_plain_library(work):
    assert_no_race(work, *LINK_SHARED)
