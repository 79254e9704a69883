"""The probes gl and vulkan, against the Khronos registries of their functions and formats."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import ROOT

VENDOR = "(ARB|EXT|OES|NVX?|APPLE|AMD|ATI|ANGLE|IMG|INTEL|SGIX)?"
# Nothing deletes the first two, and a string is named by its path.
GL_WITHOUT_HANDLES = {"glCreateProgressFenceNVX", "glGenSymbolsEXT", "glDeleteNamedStringARB"}
OTHER_SYSTEMS = "Android|OHOS|ViSurface|Win32|FUCHSIA|GGP|QNX|MVK|Metal|SciSync"


def registry(path):
    if not Path(path).exists():
        pytest.skip(f"needs {path}")
    return ElementTree.parse(path).getroot()


@pytest.fixture(scope="module")
def gl():
    return registry("/usr/share/khronos-api/gl.xml")


@pytest.fixture(scope="module")
def vulkan():
    return registry("/usr/share/vulkan/registry/vk.xml")


def probe(name):
    return json.loads((ROOT / f"report/config/probes/builtin/{name}.json").read_text())


def listed(value):
    return value if isinstance(value, list) else [value]


def calls(name, action):
    """Each function under an action, with its type's name and its call."""
    return [(function, kind["name"], call)
            for kind in probe(name)["types"] for call in listed(kind.get(action, []))
            for function in listed(call["functions"])]


def parameters(root):
    """Of each command, and of its other names."""
    commands = root.find("commands")
    found = {c.findtext("proto/name"): c.findall("param") for c in commands if not c.get("alias")}
    return found | {c.get("name"): found[c.get("alias")] for c in commands if c.get("alias")}


def arguments(expression):
    return [int(number) for number in re.findall(r"arg(\d+)", str(expression))]


@pytest.mark.parametrize("action, pattern", [
    ("create", "Gen[A-Z].*|Create.*|NewObject.*|FenceSync|ImportSync"),
    ("destroy", "Delete.*|Free.*"),
    ("resize", "(Compressed|Copy)?(Tex|MultiTex|Texture)(Image|Storage)(Mem|Attribs)?[123]D.*|"
               "Generate.*Mipmap|(Named)?(Buffer(Data|Storage|StorageMem)|RenderbufferStorage.*)"),
])
def test_gl_has_every_function_that_makes_deletes_or_sizes(gl, action, pattern):
    wanted = {name for name in parameters(gl) if re.fullmatch(f"gl({pattern}){VENDOR}", name)}
    assert len(wanted) > 40
    assert wanted - {function for function, _, _ in calls("gl", action)} <= GL_WITHOUT_HANDLES


def test_gl_reads_the_right_arguments(gl):
    known = parameters(gl)
    meanings = {"block": "internalformat", "face": "target", "slot": "target"}
    for action in "create", "destroy", "bind", "resize":
        for function, kind, call in calls("gl", action):
            if kind == "GL context":
                continue
            names = [each.findtext("name").lower() for each in known[function]]
            for key, expression in call.get("image", {}).items():
                assert all(names[n].endswith(meanings.get(key, key)) for n in arguments(expression))
            for each in (known[function][n] for n in arguments(call.get("object"))):
                is_pointer = "*" in "".join(each.itertext())
                assert is_pointer == ("read32" in call["object"]), function
                if kind != "GL assembly program":
                    assert each.get("class") in (None, kind[3:]), function


def test_gl_knows_the_blocks_of_compressed_formats(gl):
    blocks = probe("gl")["tables"]["blocks"]
    for enum in gl.iterfind("enums/enum"):
        name = enum.get("name")
        astc = re.fullmatch(r"GL_COMPRESSED_.*_ASTC_(\d+)x(\d+)(_KHR)?", name)
        if astc:
            assert blocks[enum.get("value").lower()] == int(f"{astc[1]}{astc[2]:0>2}16"), name
        elif re.match("GL_COMPRESSED_.*(DXT|RGTC|BPTC|ETC2|EAC)", name):
            assert blocks[enum.get("value").lower()] in (40408, 40416), name


def test_vulkan_has_every_object_that_can_be_destroyed(vulkan):
    handles = {t.findtext("name") for t in vulkan.iterfind("types/type[@category='handle']")}
    wanted = {"create": set(), "destroy": set()}
    for function, given in parameters(vulkan).items():
        places = [n for n, each in enumerate(given) if each.findtext("type") in handles]
        action = ("create" if re.match("vk(Create|Allocate|Register|AcquirePerf)", function) else
                  "destroy" if re.match("vk(Destroy|Free|ReleasePerf)", function) else None)
        is_direct = action == "destroy" or places[-1:] == [len(given) - 1]
        if action and is_direct and not re.search(OTHER_SYSTEMS, function):
            wanted[action].add((function, given[places[-1]].findtext("type"), places[-1]))
    destroyable = {kind for _, kind, _ in wanted["destroy"]}
    assert len(destroyable) > 35
    for action, needed in wanted.items():
        have = {(function, kind, *arguments(call["object"]))
                for function, kind, call in calls("vulkan", action)}
        assert {row for row in needed if row[1] in destroyable} - have == set()


def test_vulkan_knows_the_blocks_of_its_formats(vulkan):
    blocks = probe("vulkan")["tables"]["blocks"]
    numbers = {e.get("name"): e.get("value") for e in vulkan.find("enums[@name='VkFormat']")}
    core = [each for each in vulkan.find("formats") if each.get("name") in numbers]
    assert len(core) > 180
    for each in core:
        width, height, _ = map(int, each.get("blockExtent", "0,0,0").split(","))
        expected = width * 10000 + height * 100 + int(each.get("blockSize"))
        assert blocks.get(numbers[each.get("name")], blocks["default"]) == expected
