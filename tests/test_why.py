"""track why, and the owners of the heap in track diff and track lineage."""

import functools
import gzip
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from harness import ROOT, Workspace, line_of

GAME = "why/game.cpp"
PIXELS = 65536


@pytest.fixture(scope="module")
def played(tmp_path_factory, built):
    """Gives a workspace with a record of the game. Of its marks, 1 to 4, 6 and 9 have snapshots."""

    @functools.cache
    def play(keep, *flags):
        work = Workspace(tmp_path_factory.mktemp(keep))
        work.run(built(GAME), keep, flags=flags)
        return work

    return play


def fields(path):
    """Without the root of the engine, which is a variable only where the compiler kept it."""
    return [step["field"] for step in path if step["field"] not in (None, "engine")]


def by_path(owners):
    return {" > ".join(fields(owner["path"])): owner for owner in owners}


def refusal(work, *arguments):
    return work.track("why", work.record, *arguments, status=2).stderr


def test_one_kept_texture_is_explained_before_teardown_hides_it(played):
    work = played("once")
    answer = work.json("why", "Texture")
    (owner,) = answer["owners"]
    assert owner["path"][-2:] == [{"type": "Engine", "field": "last_bound"},
                                  {"type": "Material", "field": "albedo"}]
    assert (owner["type"], owner["count"]) == ("art::Texture", 1)
    assert PIXELS < owner["bytes"] < PIXELS + 100
    assert owner["site"]["line"] == line_of(GAME, "makes textures")
    assert answer["at"]["name"] == "menu#9" and "not alive at the end" in answer["notes"][0]
    assert "last_bound > albedo" in work.track("why", work.record, "Texture").stdout


def test_a_weak_pointer_is_never_the_owner(played):
    work = played("once")
    answer = work.json("why", "Texture")
    (onlooker,) = answer["owners"][0]["onlookers"]
    assert (fields(onlooker["path"]), onlooker["weak"]) == (["cache[]"], True)
    assert [(fields(each["path"]), each["count"]) for each in answer["expired"]] == [
        (["cache[]"], 17)]
    assert by_path(work.json("why")["owners"])["cache[]"]["type"] != "art::Texture"


def test_the_largest_owners_are_sorted_and_have_the_deeper_paths(played):
    work = played("once")
    answer = work.json("why")
    sizes = [owner["bytes"] for owner in answer["owners"]]
    assert sizes == sorted(sizes, reverse=True) and answer["owners_omitted"] == 0
    assert by_path(answer["owners"])["last_bound > albedo > pixels[]"]["bytes"] == PIXELS
    assert answer["at"]["name"] == "menu#9" and "Teardown" in answer["notes"][0]
    assert "albedo: 1 × art::Texture" in work.track("why", work.record).stdout
    cut = work.json("why", "--limit", "2")
    assert len(cut["owners"]) == 2
    assert cut["owners_omitted"] == len(answer["owners"]) + len(answer["expired"]) - 2


def test_all_owners_of_a_shared_object_are_shown_and_none_frees_it(played):
    work = played("shared")
    owners = by_path(work.json("why", "Material", "--at", "menu")["owners"])
    assert sorted(owners) == ["g_preview", "last_bound"]
    for owner in owners.values():
        assert (owner["count"], owner["bytes"], owner["shared"]) == (1, 0, True)
        assert owner["held_bytes"] > PIXELS
    below = by_path(work.json("why", "Texture", "--at", "menu")["owners"])
    assert sorted(below) == ["g_preview > albedo", "last_bound > albedo"]
    assert work.json("why", "Material")["at"]["name"] == "exit"


@pytest.mark.parametrize("keep, marker, path", [
    ("lambda", "subscribes", "handlers[] > foe > material > albedo"),
    ("map", "/* batches", "batches[] > albedo"),
])
def test_the_line_that_filled_the_holder_is_given_and_can_be_asked_for(played, keep, marker, path):
    work, line = played(keep), line_of(GAME, marker)
    owner = by_path(work.json("why", "Texture")["owners"])[path]
    assert (owner["count"], owner["filled_site"]["line"]) == (9, line)
    (filled,) = work.json("why", f"game.cpp:{line}")["owners"]
    assert fields(filled["path"]) == path.split(" > ")[:1]
    assert 9 * PIXELS < filled["bytes"] < 9 * (PIXELS + 500)


def test_a_line_gives_its_objects_and_not_their_parts(played):
    line = line_of(GAME, "makes textures")
    owners = played("once").json("why", f"why/game.cpp:{line}")["owners"]
    assert [owner["type"] for owner in owners] == ["art::Texture"]


@pytest.mark.parametrize("typed, found", [
    ("Atlas", True), ("art::Atlas", True), ("Atlas<int>", True), ("At*", True),
    ("struct ::art::Atlas< int >", True), ("Score", True),
    ("tlas", False), ("Atlas<long>", False), ("ui::Atlas", False),
])
def test_types_match_as_people_type_them(played, typed, found):
    work = played("fork")
    result = work.track("why", work.record, typed, status=0 if found else 2)
    assert ("scores[]" if typed == "Score" else "held by: g_atlas") in result.stdout or not found


def test_at_chooses_a_snapshot(played):
    work = played("map")

    def at(mark):
        answer = work.json("why", "Material", "--at", mark)
        return [owner["count"] for owner in answer["owners"]], " ".join(answer["notes"])

    assert at("menu") == ([9], "") and at("menu#3") == ([3], "")
    assert at("menu#7") == ([6], "menu#7 has no snapshot, so this is the nearest one.")
    for end in ("end", "exit"):
        assert at(end)[0] == [] and "Nothing" in at(end)[1]


def test_what_matches_nothing_gets_near_misses(played):
    work, line = played("once"), line_of(GAME, "makes textures")
    assert 'did you mean "art::Texture"' in refusal(work, "textrue")
    assert f'"game.cpp:{line}"' in refusal(work, f"game.cpp:{line_of(GAME, 'allocates nothing')}")
    assert f'did you mean "game.cpp:{line}"' in refusal(work, f"gane.cpp:{line}")
    assert '"menu" (10 times)' in refusal(work, "--at", "title")
    assert "start" in refusal(work, "--at", "start")
    assert "process id" in refusal(work, "--pid", "x") and "pid 1" in refusal(work, "--pid", "1")


def test_a_process_is_chosen_by_size_subject_or_pid(played):
    work = played("fork")
    parent, child = [pid for pid, in work.sql("SELECT pid FROM processes ORDER BY id")]
    assert work.json("why")["at"]["pid"] == parent
    assert work.json("why", "Atlas")["at"]["pid"] == child
    assert "g_atlas" in by_path(work.json("why", "--pid", child)["owners"])


def test_annotated_objects_are_found_by_key_and_type(played):
    work = played("sounds")
    owners = work.json("why", "music.ogg")["owners"]
    assert [(fields(owner["path"]), owner["type"], owner["bytes"]) for owner in owners] == [
        (["g_music"], "audio::Clip", 1000)]
    assert {owner["path"][0]["field"] for owner in work.json("why", "Clip")["owners"]} == {
        "g_music", "g_jingle"}
    assert '"music.ogg"' in refusal(work, "music")
    assert "audio::Clip" in work.json("why")["notes"][0]


def test_a_lost_cycle_is_shown_and_drawn(played):
    work = played("cycle")
    owner = work.json("why", "Entity")["owners"][0]
    assert (owner["root"], owner["path"], owner["count"]) == ("cycle", [], 10)
    assert owner["cycle"] == [{"type": "Entity", "field": "target"}] * 2
    for choice in ([], ["--finding", "1"], ["--type", "Entity"], ["Entity"]):
        graph = work.json("lineage", *choice)["graph"]
        (back,) = [edge for edge in graph["edges"] if edge["emphasis"] == "guilty"]
        assert back["label"] == "target"
        assert any((edge["from"], edge["to"]) == (back["to"], back["from"])
                   for edge in graph["edges"])
        assert {"Entity", "Material"} <= {node["label"] for node in graph["nodes"]}


def test_lineage_draws_every_owner_and_dashes_weak_pointers(played):
    work = played("shared")
    graph = work.json("lineage", "Texture", "--at", "menu")["graph"]
    names = [node["label"] for node in graph["nodes"]]
    arrows = {(names[edge["from"]], names[edge["to"]], edge["dashed"]) for edge in graph["edges"]}
    assert {("g_preview", "Material", False), ("Engine", "Material", False),
            ("Material", "art::Texture", False), ("Engine", "art::Texture", True)} <= arrows
    work.track("lineage", work.record, "--type", "Nothing", status=2)
    gone = work.track("lineage", work.record, "Engine", "--at", "end", status=2)
    assert "without --at" in gone.stderr


def test_lineage_draws_a_growing_holder_from_its_finding(played):
    graph = played("lambda").json("lineage")["graph"]
    assert {"handlers[]", "foe"} <= {edge["label"] for edge in graph["edges"]}


def test_diff_shows_the_owners_that_grew(played):
    work = played("map")
    change = work.json("diff", "--from", "menu#2", "--to", "menu#6")
    owners = by_path(change["owners"])
    assert [owners["batches[]"][f"count_{when}"] for when in ("before", "after")] == [2, 6]
    assert owners["batches[] > albedo > pixels[]"]["bytes_change"] == 4 * PIXELS
    assert "scores[]" not in owners
    assert "From menu#1 to menu#9, as the nearest" in work.track("diff", work.record).stdout
    assert work.json("diff", "--from", "menu#9", "--to", "menu#10")["owners_after"] is None
    between = by_path(played("once").json("diff", work.record)["owners"])
    assert between["batches[]"]["count_change"] == 9 and "last_bound" not in between


def test_a_stripped_program_gets_what_is_known_and_a_hint(work, built):
    work.execute("strip", built(GAME), "-o", "stripped")
    work.run("./stripped", "cycle")
    answer = work.json("why")
    assert answer["owners"][0]["bytes"] > 20 * PIXELS and answer["owners"][0]["root"] == "lost"
    assert "-g" in answer["notes"][0] and "-g" in refusal(work, "Texture")


def test_a_record_without_snapshots_gets_the_holders_of_the_scan(work, played):
    shutil.copy(played("sounds").record, work.record)
    with closing(sqlite3.connect(work.record)) as database, database:
        database.execute("DELETE FROM heap_snapshot")
    answer = work.json("why", f"game.cpp:{line_of(GAME, 'new Sound')}")
    assert answer["at"] is None and "no heap snapshots" in answer["notes"][0]
    assert answer["owners"][0]["path"][0]["field"] in ("g_music", "g_jingle")
    assert "no heap snapshots" in refusal(work, "Texture")
    work.record.write_bytes(gzip.decompress((ROOT / "tests/releases/0.1/run.db.gz").read_bytes()))
    assert "0.1" in " ".join(work.json("why")["notes"])
    assert "--scan off" in played("once", "--scan", "off").json("why")["notes"][0]


def test_damaged_snapshots_give_an_answer_or_an_error(work, played):
    tables = ("heap_snapshot", "heap_field", "heap_group", "heap_share")
    columns = [(table, row[1]) for table in tables
               for row in played("cycle").sql(f"PRAGMA table_info({table})")][1:]  # not a rowid
    values = ["NULL", "0", "1", "3", "-1", "@ + 1", "@ - 1", "9223372036854775807", "''", "'['"]
    commands = [["why"], ["why", "*"], ["lineage", "*"], ["diff"], ["why", "--format", "html"]]
    chance = random.Random(1)
    for table, column in columns:
        shutil.copy(played(chance.choice(["cycle", "shared", "lambda"])).record, work.record)
        value = chance.choice(values).replace("@", column)
        with closing(sqlite3.connect(work.record)) as database, database:
            database.execute(f"UPDATE OR IGNORE {table} SET {column} = {value}")
        for command, *rest in commands:
            status = work.track(command, work.record, *rest, status=None).returncode
            assert status in (0, 2), (table, column, value, command, rest)


def test_a_holder_that_holds_itself_is_left_out(work, played):
    shutil.copy(played("cycle").record, work.record)
    with closing(sqlite3.connect(work.record)) as database, database:
        database.execute("""UPDATE heap_field SET holder = (
            SELECT max(id) FROM heap_group
            WHERE (snapshot, field) = (heap_field.snapshot, heap_field.id))
            WHERE name = '.albedo'""")
    answer = work.json("why")
    assert "damaged" in answer["notes"][-1]
    assert "material" in by_path(answer["owners"]) and "albedo" not in str(answer["owners"])
