"""The suppression files and the interface of LeakSanitizer and valgrind."""

import re
from pathlib import Path

import pytest

from harness import LINK_SHARED, LINK_STATIC, Workspace

NAMES, INTERFACE = "rules/names.cpp", "rules/interface.c"
# By the size of each root, or the smallest in its cycle, all the bytes that hang from it.
LEAKS = {size: size for size in range(101, 111)} | {111: 111 + 112 + 113, 114: 114 + 115}

SANITIZER_RULES = [
    "load", "load(int)", "load(char const*)", "load(long)", "load(", "^load$", "^load(int)$",
    "oad(*)", "title", "title[abi:cxx11]", "title[abi:cxx11]()", "title()", "^title$",
    "fetch<int>", "int fetch<int>()", "^fetch", "^int fetch", "fetch<long>", "void nest<",
    "nest<std::vector<std::vector<int, std::allocator<int> >", "game::", "game::Pool::take()",
    "^Pool::take", "Pool::operator()(long) const", "operator()(long)$", "hidden",
    "^plain_c$", "plain_c()", "calloc", "malloc", "realloc", "aligned_alloc", "operator new",
    "operator new(unsigned long)", "operator new[]", "make_node", "make_partner", "make_leaf",
    "make_child", "tie_ring", "adopt", "names.cpp", "rules/*.cpp$", "names.cpp:11", "^names.cpp",
    "^main$", "libc.so", "<unknown module>", "nothing_like_it", "*",
]

VALGRIND_RULES = {
    "fun:malloc fun:_Z4loadi fun:main": {101},
    "fun:malloc fun:_Z4load?Kc": {102},
    "fun:malloc fun:load": set(),
    "fun:_Z4loadi": set(),
    "... fun:_Z4load*": {101, 102},
    "fun:calloc fun:main": set(),
    "fun:calloc ... fun:main": {108, 111, 114},
    "fun:_Znwm": {106},
    "fun:_Znam obj:*/names": {107},
    "fun:realloc fun:plain_c": {109},
    "fun:memalign fun:_Z5alignv": {110},
    "fun:*alloc fun:_Z12make_partnerv": {111},
    "fun:malloc fun:_Z10make_childv": set(),
    "obj:*/vgpreload_memcheck* src:names.cpp:11": {101},
    "match-leak-kinds:reachable ...": set(),
    "match-leak-kinds:definite,possible fun:malloc fun:_Z5titleB5cxx11v": {103},
}


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("names"))
    work.run(work.build(NAMES, "-O0"))
    return work


def reported(work, rules):
    """The leaks that are left."""
    (work.path / "rules.supp").write_text(rules)
    findings = work.findings("--suppressions", "rules.supp")
    return {root for root, size in LEAKS.items() if size in [f["bytes"] for f in findings]}


def test_the_sanitizer_excuses_the_same(names):
    sanitized = names.build(NAMES, "-O0", "-fsanitize=leak", output="names-sanitized")
    options = {"LSAN_OPTIONS": "suppressions=rules.supp:fast_unwind_on_malloc=0"}
    assert reported(names, "") == set(LEAKS)
    for rule in SANITIZER_RULES:
        ours = reported(names, f"leak:{rule}\n")
        said = names.execute(sanitized, env=options, status=None).stderr
        assert ours == set(map(int, re.findall(r"leak of (\d+) byte", said))) & set(LEAKS), rule


def test_valgrinds_rules(names):
    other = "{\n  not about leaks\n  Memcheck:Param\n  write(buf)\n  ...\n}\n"
    for rule, excused in VALGRIND_RULES.items():
        lines = ["# ours", "{", "a name", "Memcheck:Leak", *rule.split(), "}", other]
        assert reported(names, "\r\n   ".join(lines)) == set(LEAKS) - excused, rule


@pytest.mark.parametrize(
    "text, complaint",
    [("{\nname\nMemcheck:Leak\nfun:main\n", 'bad.supp:1:1: this rule has no "}"'),
     ("{\nname\nMemcheck:Leak\nmain\n}", "bad.supp:4:1: expected fun:"),
     ("{\nMemcheck:Leak\n...\n}", "bad.supp:3:1: expected a kind"),
     ("{\nname\nMemcheck:Leak\n}", "names no frame")],
)
def test_a_broken_valgrind_rule_is_refused(names, text, complaint):
    (names.path / "bad.supp").write_text(text)
    result = names.track("report", names.record, "--suppressions", "bad.supp", status=2)
    assert complaint in result.stderr


def test_the_file_that_glib_installs_excuses_nothing_else(names):
    rules = Path("/usr/share/glib-2.0/valgrind/glib.supp").read_text()
    assert reported(names, rules) == set(LEAKS)


def outcome(work, program, *arguments, **options):
    """The sizes of what is lost, and the reasons for what is excused."""
    work.run(program, *arguments, **options)
    report = work.report()
    return (sorted(f["bytes"] for f in report["findings"]),
            [f["reason"] for f in report["suppressed"]])


@pytest.mark.parametrize("ending", ["return", "_exit"])
@pytest.mark.parametrize("start", ["alone", "fork"])
def test_a_program_brings_its_own_rules(work, start, ending):
    program = work.build(INTERFACE, "-O0", r'-DRULES="# ours\nleak:vendor_start\n"', *LINK_SHARED)
    lost, (reason,) = outcome(work, program, start, "vendor", "serve", ending)
    assert lost == [500] and "leak:vendor_start, by __lsan_default_suppressions" in reason


def test_the_record_keeps_the_rules_of_the_file_that_the_options_name(work):
    program = work.build(INTERFACE, "-O0", '-DOPTIONS="verbosity=0,suppressions=own"', *LINK_SHARED)
    (work.path / "own").write_text("leak:serve\n")
    (work.path / "the ci's").write_text("password=hunter2\r\nleak:vendor_start\r\n")
    assert outcome(work, program, "vendor", "serve")[0] == [300]
    given = {"LSAN_OPTIONS": 'print_suppressions=0 suppressions="the ci\'s":detect_leaks=0'}
    work.run(program, "vendor", "serve", env=given)
    (work.path / "the ci's").unlink()
    assert [f["bytes"] for f in work.findings()] == [500]
    assert b"hunter2" not in work.record.read_bytes()
    assert outcome(work, program, "vendor", "serve", env=given)[0] == [300, 500]
    assert "the ci's is no readable file" in " ".join(work.report()["run"]["notes"])


def test_a_program_turns_the_check_off(work):
    program = work.build(INTERFACE, "-O0", *LINK_SHARED)
    lost, (reason,) = outcome(work, program, "serve", "off")
    assert lost == [] and "__lsan_is_turned_off" in reason
    program = work.build(INTERFACE, "-O0", '-DOPTIONS="detect_leaks=0"', *LINK_SHARED)
    assert outcome(work, program, "serve")[0] == []
    assert outcome(work, program, "serve", env={"LSAN_OPTIONS": "detect_leaks=1"})[0] == [500]


@pytest.mark.parametrize("linking", [LINK_SHARED, LINK_STATIC], ids=["shared", "static"])
def test_checks_on_request_and_root_regions(work, linking):
    program = work.build(INTERFACE, "-O0", *linking)
    assert work.execute(program, "ask", "serve", "ask", "final", "region").stdout == "00"
    assert work.run(program, "ask", "serve", "ask").stdout == "01"
    lost, (reason,) = outcome(work, program, "serve", "final", "vendor", "final")
    assert lost == [500] and "after the program's call of __lsan_do_leak_check" in reason
    assert outcome(work, program, "region")[0] == [64]
    assert outcome(work, program, "former-region")[0] == [764]
