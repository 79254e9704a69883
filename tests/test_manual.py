"""The manual's commands run, its snippets compile and its links lead somewhere."""

import os
import re

import pytest

from harness import BUILD, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
