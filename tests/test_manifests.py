"""--manifest and --platform: prices, the lists of differences, and files as people write them."""

import json
import os

import pytest

from harness import LINK_SHARED, TRACK, Workspace


def descriptor(name, **sizes):
    return {"resource_id": name, "logical_type": "texture", "dependencies": [],
            "platform_implementations": {
                platform: {"format": "bc7", "path": f"{platform}/{name}", "size_bytes": size}
                for platform, size in sizes.items()}}


MANIFEST = [
    descriptor("ui/icon.png", pc=1 << 20, handheld=1000),
    descriptor("credits.png", pc=2 << 20, handheld=3000),
    descriptor("ui/font.ttf", pc=500),
    descriptor("Cursor/0.png", pc=10, handheld=10),
    descriptor("boss.png", pc=7, handheld=5),
    descriptor("Boss.PNG", pc=7, handheld=5),
]
TEXT = json.dumps(MANIFEST, indent=1)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("manifests"))
    work.run(work.build("churn/assets.c", "-O0", *LINK_SHARED), "icon")
    return work


def read(work, content, platform="handheld", command="churn"):
    (work.path / "assets.json").write_bytes(content)
    return work.json(command, "--manifest", "assets.json", "--platform", platform)["manifest"]


def test_a_run_is_priced_and_compared(recorded):
    shown = read(recorded, TEXT.encode(), command="report")
    (price,) = shown["prices"]
    assert (price["peak_bytes"], price["unpriced_count"]) == (3000 + 10 + 2 * 1024, 2)
    assert price["loaded_bytes"] == 40 * 1000 + price["peak_bytes"]
    assert [(row["key"], row["resembles"]) for row in shown["unlisted"]] == [
        ("cursor/0.png", "Cursor/0.png"), ("cursor/1.png", None)]
    assert [row["resource_id"] for row in shown["unused"]] == ["boss.png", "Boss.PNG"]
    assert [row["resource_id"] for row in shown["not_on_platform"]] == ["ui/font.ttf"]
    assert shown["collisions"] == [{"resource_id": "Boss.PNG", "collides_with": "boss.png"}]


@pytest.mark.parametrize("content", [
    TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    TEXT.encode("utf-16"),
    TEXT.replace(str(2 << 20), '"2 MiB"').encode(),
    json.dumps({"version": 3, "resources": MANIFEST}).encode(),
    json.dumps([{**d, "platform_implementations": [
        {"platform": name, **rest} for name, rest in d["platform_implementations"].items()]}
        for d in MANIFEST]).encode(),
], ids=["bom-crlf", "utf-16", "units", "wrapped", "platforms-as-list"])
def test_other_spellings_give_the_same_result(recorded, content):
    assert read(recorded, content, "pc") == read(recorded, TEXT.encode(), "pc")


@pytest.mark.parametrize("text, platform, message", [
    (TEXT.replace('"size_bytes"', '"size_byte"'), "pc", 'unknown key "size_byte"'),
    (TEXT.replace('"path"', '"fallback_fromat": "rgba", "path"'), "pc", '"fallback_format"?'),
    (TEXT.replace('"path"', '"format": "astc", "path"'), "pc", '"format" is repeated'),
    (TEXT.replace("Boss.PNG", "boss.png"), "pc", 'resource_id "boss.png" is repeated'),
    (TEXT.replace(": 500", ": -500"), "pc", "[2].platform_implementations.pc.size_bytes"),
    ('[\n {"resource_id": }]', "pc", "bad.json:2:18:"),
    (TEXT, "handhled", 'did you mean "handheld"?'),
], ids=["misspelled", "optional", "repeated-key", "repeated-id", "negative", "syntax", "platform"])
def test_a_mistake_is_named(recorded, text, platform, message):
    (recorded.path / "bad.json").write_text(text)
    result = recorded.track(
        "churn", recorded.record, "--manifest", "bad.json", "--platform", platform, status=2)
    assert message in result.stderr


@pytest.mark.skipif(bool(os.environ.get("SANITIZE")), reason="ASan needs far more address space")
@pytest.mark.parametrize("limit_mib", [60, 150])
def test_running_out_of_memory_on_a_huge_file_says_so(work, limit_mib):
    (work.path / "huge.json").write_text("[" + "0," * (20 << 20) + "0]")
    limited = ["sh", "-c", f'ulimit -v {limit_mib << 10}; exec "$@"', "sh", TRACK]
    result = work.execute(*limited, "report", "run.db", "--manifest", "huge.json", status=2)
    assert "huge.json: there is not enough memory" in result.stderr
