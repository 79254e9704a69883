"""The manual's commands run, its snippets compile and its links lead somewhere."""

import os
import re
import shutil

import pytest

from harness import BUILD, HEADERS, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
INTERNALS = sorted((ROOT / "docs/internals").glob("*.md"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.fixture
def installed(work):
    """The environment of a user who has installed libtrack."""
    (work.path / "track.pc").write_text(
        "Name: track\nDescription: build tree\nVersion: 0\n"
        f"Cflags: -I{ROOT}/libtrack/include\nLibs: -L{BUILD}/lib -ltrack -Wl,-rpath,{BUILD}/lib\n"
    )
    return {"PKG_CONFIG_PATH": str(work.path), "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}


def test_first_hunt(work, installed):
    page = ROOT / "docs/first-hunt.md"
    (work.path / "game.c").write_text(blocks(page, "c")[0])
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks(page, "console")), re.M)
    assert len(steps) > 10
    for command, shown in steps:
        output = work.execute("sh", "-c", command, env=installed).stdout
        assert shown.strip() in output, command


@pytest.mark.parametrize("page, example, command", [
    ("README.md", "hud", "report"),
    ("README.md", "refcount", "report"),
    ("docs/findings.md", "refcount", "report"),
    ("docs/lineage.md", "refcount", "lineage"),
    ("docs/stairs.md", "engine --bug singleton-cache", "stairs"),
])
def test_the_examples_print_what_is_shown(work, page, example, command):
    program, *arguments = example.split()
    is_plain = program == "hud"
    work.run(BUILD / "examples" / program, *arguments, flags=("--cycle-on", "menu") * is_plain)
    printed = re.sub(r"[^\s(]*/examples/", "examples/", work.track(command, work.record).stdout)
    shown = blocks(ROOT / page, "text")
    for line in next((text for text in shown if f"/{program}." in text), shown[0]).splitlines():
        assert line.strip() in printed


def test_example_commands_run(work, built, installed):
    shutil.copy(built("manual/game.c"), work.path)
    work.run("./game")
    (work.path / "records").mkdir()
    for name in ("before.db", "after.db", "records/one.db"):
        shutil.copy(work.record, work.path / name)
    (work.path / "assets.json").write_text(blocks(ROOT / "docs/manifests.md", "json")[0])
    lines = [line for page in PAGES for text in blocks(page, "sh") for line in text.splitlines()]
    # Those in the background need a run in progress, and have tests of their own.
    commands = [line for line in lines if line.startswith("track ") and not line.endswith("&")]
    assert len(commands) > 15
    for command in commands:
        result = work.execute("sh", "-c", command, env=installed, status=None)
        allowed = (0, 1) if command.startswith("track gate") else (0,)
        assert result.returncode in allowed, f"{command}: {result.stderr}"


def test_example_policy_is_valid(work, built):
    work.run(built("manual/game.c"))
    (work.path / "policy.json").write_text(blocks(ROOT / "docs/policy.md", "json")[0])
    assert work.report("--policy", "policy.json")["findings"]


# What each snippet takes for granted; {} is where it goes.
SURROUNDINGS = {
    ("annotations.md", "c"): "struct texture { int references; }; {}",
    ("annotations.md", "cpp"): """struct RefCounted { void AddRef(); void Release(); };
        template <class T> struct Ref { T *p; {} }; template struct Ref<RefCounted>;""",
    ("handles.md", "c"): """struct image { size_t bytes; } *read_image(const char *);
        void draw(void *); {}""",
    ("handles.md", "cpp"): """struct Texture {}; void draw(Texture &);
        void use(track_table *textures, void *entity) { {} }""",
}


@pytest.mark.parametrize("language, compiler", [("c", "cc"), ("cpp", "c++")])
def test_snippets_compile(work, language, compiler):
    header = "#include <track.h>" if language == "c" else "#include <track.hpp>\n#include <utility>"
    snippets = [(page.name, text) for page in PAGES for text in blocks(page, language)]
    assert snippets
    for name, text in snippets:
        before, after = SURROUNDINGS.get((name, language), "{}").rsplit("{}", 1)
        source = work.path / f"snippet.{language}"
        source.write_text(f"#include <stdlib.h>\n{header}\n{before}\n{text}\n{after}\n")
        work.execute(compiler, "-Wall", "-Werror", "-fsyntax-only", *HEADERS, source)


def test_sql_examples_run(work):
    work.run(BUILD / "examples/refcount")
    statements = [statement for page in PAGES for statement in blocks(page, "sql")]
    assert statements
    for statement in statements:
        assert work.sql(statement), statement


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES + INTERNALS:
        prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_readme_lists_every_page():
    readme = PAGES[0].read_text()
    pages = PAGES[1:] + INTERNALS
    assert [page for page in pages if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in (ROOT / "docs").glob("*.md")) < 20_000


def test_every_option_and_allocator_switch_is_documented(work):
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    commands = re.findall(r"^  ([a-z]+)  ", work.track("--help").stdout, re.M)
    usage = "".join(work.track(name, "--help").stdout for name in commands)
    options = set(re.findall(r"^ {6}(--[a-z-]+)", usage, re.M))
    switches = re.findall(r'X\("(\w+)", "(.*?)"', (ROOT / "libtrack/wire/switches.h").read_text())
    assert len(options) > 30 and switches
    names = [*options, *map("=".join, switches)]
    assert [name for name in names if not re.search(rf"{name}(?![\w-])", manual)] == []
