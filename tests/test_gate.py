"""The gate's verdicts, severities and suppressions."""

import json
import signal
import sqlite3
from contextlib import closing

from harness import BUILD, ROOT, line_of

TEXTURE = "unreleased:game.c:leak_textures:Texture"
SOUND = "unreleased:game.c:leak_sound:Sound"


def signatures(findings):
    return sorted(finding["signature"] for finding in findings)


def add_gap(record):
    with closing(sqlite3.connect(record)) as database, database:
        database.execute("INSERT INTO remark VALUES (NULL, NULL, 1, 'a plugin was not seen')")


def test_a_clean_run_passes_and_a_leak_fails_with_no_configuration(work, play):
    play("hold 100")
    assert work.gate(status=0)["verdict"] == "pass"
    play("textures 3")
    result = work.gate(status=1)
    (finding,) = result["findings"]
    assert (result["verdict"], finding["outcome"], finding["count"]) == ("fail", "fail", 3)
    assert finding["site"]["line"] == line_of("gate/game.c", "leaks a texture")
    assert signatures(work.findings()) == [finding["signature"]] == [TEXTURE]


def test_a_command_is_recorded_and_judged_in_one_step(work, scripted_game):
    (work.path / "tmp").mkdir()
    result = work.track(
        "gate", "--format", "json", "--", scripted_game, "talk", 7, "sound", 10,
        status=1, env={"TMPDIR": str(work.path / "tmp")},
    )
    assert signatures(json.loads(result.stdout)["findings"]) == [SOUND]
    assert json.loads(result.stdout)["findings"][0]["record"] is None
    assert "hello 7" in result.stderr
    assert [path.name for path in work.path.rglob("*")] == ["tmp"]

    result = work.track("gate", "--record", "run.db", "--", scripted_game, "talk", 7)
    assert result.stdout.startswith("hello 7\n") and "The gate passes" in result.stdout
    assert work.report()["run"]["complete"]


def test_a_program_that_fails_does_not_pass(work, play, scripted_game):
    for script in (["exit", 4], ["die", int(signal.SIGKILL)]):
        result = work.track("gate", "--record", "run.db", "--", scripted_game, *script, status=1)
        assert "fail: command" in result.stdout
        assert work.gate(status=3)["verdict"] == "incomplete"
    work.gate("--ignore-status", status=0)
    assert "absent" in work.track("gate", "--", "./absent", status=2).stderr


def test_an_incomplete_record_never_passes_but_a_failure_outranks_it(work, play):
    add_gap(play(""))
    result = work.gate(status=3)
    assert result["run"]["gaps"] == ["a plugin was not seen"] and not result["run"]["complete"]
    play("sound 1", output="leak.db")
    work.gate("leak.db", status=1)


def test_a_required_check_needs_enough_cycles(work, play):
    play("idle 2")
    work.gate(status=0)
    result = work.gate(status=3, policy={"require": ["stair-step"]})
    assert result["checks"][0]["kind"] == "stair-step" and "cycle" in result["checks"][0]["message"]
    play("idle 30")
    work.gate("--require", "stair-step", "--require", "lost", status=0)


def test_many_records_give_each_cause_once_at_its_worst(work, play):
    play("textures 2")
    play("textures 5 sound 1", output="second.db")
    findings = {f["signature"]: f for f in work.gate("second.db", status=1)["findings"]}
    assert sorted(findings) == [SOUND, TEXTURE]
    assert (findings[TEXTURE]["count"], findings[TEXTURE]["record"]) == (5, "second.db")


def test_bad_usage_is_found_before_the_command_runs(work, play):
    play("")
    touch = ["--", "touch", "ran"]
    for arguments, complaint in [
        ([], "either records or"),
        (["run.db", *touch], "either records or"),
        (["--update-baseline", *touch], "needs --baseline"),
        (["--baseline", "absent.json", *touch], "--update-baseline"),
        (["--policy", "absent.json", *touch], "absent.json: No such file"),
        (["--format", "sarf", *touch], '"sarif"'),
        (["-o", "absent/out.xml", *touch], "cannot write"),
        (["-o", ".", *touch], "Is a directory"),
        (["--baseline", "absent/leaks.json", "--update-baseline", *touch], "cannot write"),
        (["run.db", "--caller-only"], "only with -- COMMAND"),
    ]:
        assert complaint in work.track("gate", *arguments, status=2).stderr
    assert not (work.path / "ran").exists()


def test_the_policy_says_which_kinds_fail(work, play):
    play("sound 1")
    lenient = {"severity": {"unreleased": "warning"}}
    assert work.gate(status=0, policy=lenient)["findings"][0]["outcome"] == "pass"
    assert work.findings("--policy", "policy.json") == []
    work.gate(status=1, policy={**lenient, "fail_on": "warning"})


def test_a_cause_of_two_kinds_fails_until_both_are_excused(work):
    work.run(BUILD / "examples/refcount")
    lenient = {"severity": {"dead-owner": "warning"}}
    (finding,) = work.gate(status=1, policy=lenient)["findings"]
    assert [(also["kind"], also["severity"]) for also in finding["related"]] == [("lost", "error")]
    assert "but not lost" in work.track("report", "run.db", "--policy", "policy.json").stdout
    work.gate(status=0, policy={**lenient, "suppressions": [{"kind": "lost", "reason": "known"}]})


def test_a_wrapper_moves_the_site_to_its_caller(work, play):
    play("sound 1")
    (finding,) = work.gate(status=1, policy={"wrappers": ["leak_*"]})["findings"]
    assert finding["site"]["function"] == "main"


def test_suppressions_apply_until_they_expire_and_unused_ones_are_listed(work, play):
    play("textures 1 sound 1 fonts 1")
    rules = [
        {"signature": TEXTURE, "reason": "being rewritten", "expires": "2999-12-31"},
        {"kind": "unreleased", "file": "gate/game.c", "type": "Font", "reason": "on purpose"},
        {"function": "leak_sound", "reason": "until spring", "expires": "2001-03-20"},
        {"kind": "lost", "function": "leak_sound", "reason": "another kind"},
    ]
    result = work.gate(status=1, policy={"suppressions": rules})
    assert signatures(result["findings"]) == [SOUND]
    assert sorted(f["reason"] for f in result["suppressed"]) == ["being rewritten", "on purpose"]
    (unused,), (expired,) = result["unused_suppressions"], result["expired_suppressions"]
    assert (unused["origin"], unused["kind"]) == ("policy.json: suppressions[3]", "lost")
    assert (expired["expires"], expired["selector"]["function"]) == ("2001-03-20", "leak_sound")
    assert signatures(work.findings("--policy", "policy.json")) == [SOUND]


def test_leak_sanitizer_files_work_as_they_are(work, play):
    play("textures 1 sound 1")
    (work.path / "ci").mkdir()
    rules = "\ufeff# known\r\n\r\nleak:_textur\r\n  leak:^leak*nd$ \r\nleak:libnothing.so"
    (work.path / "ci/lsan.supp").write_bytes(rules.encode())
    (unused,) = work.gate("--suppressions", "ci/lsan.supp", status=0)["unused_suppressions"]
    assert (unused["origin"], unused["reason"]) == ("ci/lsan.supp:5", "leak:libnothing.so")
    (work.path / "ci/policy.json").write_text('{"suppression_files": ["lsan.supp"]}')
    work.gate("--policy", "ci/policy.json", status=0)

    play("twice 1")
    (work.path / "all.supp").write_text("leak:game")
    work.gate("--suppressions", "all.supp", status=1)
    (work.path / "bad.supp").write_text("leak:a\nlaek:b\n")
    result = work.track("gate", "run.db", "--suppressions", "bad.supp", status=2)
    assert "bad.supp:2:1" in result.stderr and "laek" in result.stderr


def test_a_known_cache_may_grow_up_to_its_bound(work, play):
    play("cache 30")
    assert [f["kind"] for f in work.gate(status=1)["findings"]] == ["stair-step"]
    cache = {"function": "fill_cache", "max_bytes": "30 KiB"}
    assert len(work.gate(status=0, policy={"caches": [cache]})["suppressed"]) == 1
    result = work.gate(status=1, policy={"caches": [{**cache, "max_count": 20}]})
    assert [check["value"] for check in result["checks"] if check["outcome"] == "fail"] == [30]


def test_the_examples_in_the_docs_are_valid(work, play):
    play("frames 3 idle 8")
    for page, option, status in [("gate.md", "--baseline", 0), ("policy.md", "--policy", 3)]:
        example = (ROOT / "docs" / page).read_text().split("```json")[1].split("```")[0]
        (work.path / "example.json").write_text(example)
        work.gate(option, "example.json", status=status)
