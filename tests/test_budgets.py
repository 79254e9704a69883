"""What budgets measure."""

import json

HUGE = 1 << 40


def measure(work, *budgets, arguments=()):
    """The value of each (metric, scope), which must be exact."""
    policy = {
        "budgets": [{metric: HUGE, **scope} for metric, scope in budgets],
        "severity": {"stair-step": "warning"},
    }
    checks = [c for c in work.gate(*arguments, status=0, policy=policy)["checks"] if "limit" in c]
    assert all(check["value"] == check["value_at_most"] for check in checks), checks
    return [check["value"] for check in checks]


def test_a_budget_fails_one_byte_past_its_limit(work, play):
    play("spike 8388608")
    (peak,) = measure(work, ("peak_bytes", {}))
    assert peak == work.report()["run"]["peak_heap_bytes"] >= 8 << 20
    work.gate(status=0, policy={"budgets": [{"peak_bytes": peak, "final_bytes": "1 MiB"}]})
    result = work.gate(status=1, policy={"budgets": [{"peak_bytes": peak - 1}]})
    assert "1 B over the limit" in result["checks"][-1]["message"]
    (budget,) = work.report("--policy", "policy.json")["budgets"]
    assert budget == result["checks"][-1]
    assert (budget["kind"], budget["outcome"], budget["record"]) == (
        "budget", "fail", str(work.record)
    )


def test_peaks_of_tags_types_and_pools_are_exact_between_snapshots(work, play):
    play("hold 700 hold 300 menu 1000 meshes 5000 bullets 40 bullets 25")
    assert measure(
        work,
        ("peak_bytes", {"tag": "ui"}),
        ("peak_count", {"tag": "ui*"}),
        ("peak_bytes", {"tag": "ui/icons"}),
        ("final_bytes", {"tag": "ui"}),
        ("peak_bytes", {"type": "Mesh"}),
        ("peak_bytes", {"space": "objects"}),
        ("peak_bytes", {"key": "b.*"}),
        ("peak_count", {"pool": "bullets"}),
        ("final_bytes", {"function": "hold"}),
        ("final_count", {"function": "hold"}),
        ("peak_bytes", {"type": "Nothing"}),
    ) == [2000, 2, 1000, 0, 10000, 10000, 5000, 40, 1000, 2, None]


def test_the_most_blocks_and_objects_at_once_are_exact(work, play):
    play("hold 1 hold 1 hold 1")
    (before,) = measure(work, ("peak_count", {}))
    play("hold 1 hold 1 hold 1 spike 1 spike 1 bullets 2")
    assert measure(work, ("peak_count", {"space": "heap"})) == [before + 1]
    play("hold 1 bullets 40")
    assert measure(work, ("peak_count", {})) == [40]


def test_a_peak_that_is_only_bounded_fails_on_what_is_sure(work, play):
    play("spike 9000 menu 1000")
    budget = {"function": "menu", "peak_bytes": 2000}
    check = work.gate(status=0, policy={"budgets": [budget]})["checks"][-1]
    assert check["value"] <= 2000 <= check["value_at_most"]
    check = work.gate(status=0, policy={"budgets": [{**budget, "peak_bytes": 1500}]})["checks"][-1]
    assert "may have passed" in check["message"]
    work.gate(status=1, policy={"budgets": [{**budget, "peak_bytes": 999}]})


def test_allocations_per_frame_leave_out_start_up_and_loading(work, play):
    play("churn 500 menu 1 menu 1 frames 1 churn 7 frames 1 loading 90 menu 1 frames 1 "
         "bullets 40 frames 1 churn 200")
    assert measure(
        work,
        ("allocations_per_frame", {}),
        ("allocations_per_frame", {"tag": "ui"}),
        ("allocations_per_frame", {"pool": "bullets"}),
    ) == [7, 3, 40]


def test_growth_and_reloads(work, play):
    play("hold 99999 cache 12 reload 4")
    assert measure(
        work,
        ("growth_per_cycle", {}),
        ("growth_per_cycle", {"function": "hold"}),
        ("reloads", {}),
        ("reloads", {"type": "Icon", "key": "*.png"}),
    ) == [1024, 0, 4, 4]


def test_what_cannot_be_measured_does_not_pass(work, play):
    play("cache 2")
    budgets = [{"growth_per_cycle": 0, "allocations_per_frame": 0},
               {"platform": "mobile", "peak_bytes": 0}]
    checks = work.gate(status=3, policy={"budgets": budgets})["checks"][1:]
    assert [check["outcome"] for check in checks] == ["incomplete"] * 3
    for check, remedy in zip(checks, ["5 are needed", "track_frame", "--manifest"]):
        assert remedy in check["message"]


def test_platforms_are_priced_from_the_manifest(work, play):
    play("meshes 5000")
    manifest = [
        {
            "resource_id": key,
            "logical_type": "mesh",
            "platform_implementations": {
                name: {"format": "raw", "path": f"{name}/{key}", "size_bytes": size}
                for name, size in [("pc", "1 MiB"), ("mobile", 100)]
            },
        }
        for key in ["a.obj", "b.obj", "c.obj"]
    ]
    (work.path / "assets.json").write_text(json.dumps(manifest))
    budgets = [("peak_bytes", {"platform": "pc"}), ("peak_bytes", {"platform": "mobile"})]
    arguments = ["--manifest", "assets.json"]
    assert measure(work, *budgets, arguments=arguments) == [2 << 20, 200]
    assert measure(work, *budgets, arguments=[*arguments, "--platform", "mobile"]) == [200]

    (work.path / "policy.json").write_text('{"budgets": [{"platform": "mobil", "reloads": 1}]}')
    result = work.track("gate", "run.db", "--policy", "policy.json", *arguments, status=2)
    assert '"mobile"' in result.stderr
