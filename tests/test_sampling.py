"""--sample-heap estimates what each line keeps, whichever allocator lies underneath."""

import pytest

KEPT = (100_000, 10_000_000)


@pytest.mark.parametrize(
    "allocator", ["glibc", "shared jemalloc", "linked jemalloc", "layer.c", "calloc_layer.c"])
def test_estimates_are_not_biased(work, allocator):
    flags = {"shared jemalloc": ["-Wl,--no-as-needed", "-ljemalloc"],
             "linked jemalloc": ["-l:libjemalloc_pic.a"]}.get(allocator, [])
    if allocator.endswith(".c"):
        layer = work.build(f"recorder/{allocator}", "-shared", "-fPIC", "-fno-builtin",
                           output="liblayer.so")
        flags = ["-Wl,--no-as-needed", layer]
    work.run(work.build("recorder/sampled.cpp", *flags), flags=["--sample-heap", "2KiB"])
    for function in ("by_malloc", "by_calloc", "by_realloc", "by_new"):
        assert work.live(function) == pytest.approx(KEPT, rel=0.15), function
