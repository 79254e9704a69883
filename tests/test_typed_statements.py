"""A statement that is written or called wrongly does not build."""

import pytest

from harness import BUILD, ROOT

STATEMENTS = """
-- name: add(...)
INSERT INTO site (id, tag::text, space::space) VALUES (...);

-- name: sites(process)
SELECT id, tag::text FROM site WHERE process = :process AND space = SPACE_HEAP;
"""


def generate(work, statements):
    (work.path / "trial.sql").write_text(statements)
    return work.execute("awk", "-f", ROOT / "scripts/sql.awk", ROOT / "record/include/stored.h",
                        "trial.sql", status=None)


def compile_call(work, call):
    """With the flags of the collector, as CI builds it."""
    source = work.path / "trial.c"
    function = f"static inline __attribute__((unused)) void trial(struct record *r) {{ {call}; }}"
    source.write_text(generate(work, STATEMENTS).stdout + function + "\n")
    rule = f"trial: ; $(CC) $(call folder_flags,collector) -fsyntax-only {source}"
    return work.execute("make", "-sC", ROOT, f"BUILD={BUILD}", "WERROR=1", "--eval", rule, "trial",
                        status=None)


def test_right_calls_compile(work):
    result = compile_call(work, 'sql_add(r, sql_sites(r, 1)->id, sql_sites(r, 1)->tag, SPACE_HEAP)')
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("call, complaint", [
    ('sql_add(r, "1", "tag", SPACE_HEAP)', "int-conversion"),
    ('sql_add(r, 1, 2, SPACE_HEAP)', "int-conversion"),
    ('double share = 0.5; sql_add(r, share, "tag", SPACE_HEAP)', "float-conversion"),
    ('sql_add(r, 1, "tag", ENDING_EXIT)', "enum-conversion"),
    ('sql_add(r, 1, "tag")', "too few arguments"),
    ('sql_sites(r, sql_sites(r, 1)->tag)', "int-conversion"),
    ('sql_sites(r, sql_sites(r, 1)->di)', "no member named"),
])
def test_a_wrong_call_does_not_compile(work, call, complaint):
    result = compile_call(work, call)
    assert result.returncode != 0 and complaint in result.stderr


@pytest.mark.parametrize("statement, complaint", [
    ("a(...)\nINSERT INTO site VALUES (...);", "expected INSERT INTO table (columns)"),
    ("a()\nSELECT count(*) FROM site;", "this column needs a name"),
    ("a()\nSELECT tag::txet FROM site;", "txet is not a type"),
    ("a()\nSELECT id FROM site WHERE id = :id;", ":id is not a parameter"),
    ("a(id)\nSELECT id FROM site;", ":id is not used"),
    ("a()\nSELECT id FROM site WHERE space = SPACE_HEPA;", "SPACE_HEPA is not in stored.h"),
])
def test_a_wrong_statement_is_refused_with_its_place(work, statement, complaint):
    result = generate(work, f"-- name: {statement}\n")
    assert result.returncode != 0 and f"trial.sql:1: a: {complaint}" in result.stderr
