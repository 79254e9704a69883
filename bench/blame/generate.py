"""Writes a program in which one of many lines leaks a reference, all from one seed."""

import random
from dataclasses import dataclass, field

NOUNS = (
    "hud player enemy terrain camera audio physics script minimap inventory dialog particle "
    "shadow weather cutscene network"
).split()
SHAPES = ("scoped", "slot", "two exits", "shared release", "worker", "once", "twice")
GUILTY = "/* guilty */"


@dataclass(frozen=True)
class Program:
    source: str
    suffix: str
    guilty_line: int
    guilty_taker: int  # what the program prints if last in, first out is right
    objects: int
    traits: frozenset[str]


@dataclass
class Parts:
    """A program's functions, and the statements that call them."""

    globals: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)  # one runs in each step, at random
    births: list[str] = field(default_factory=list)  # all run for each new asset
    endings: list[str] = field(default_factory=list)


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = rng = random.Random(seed)
        self.parts = Parts()
        self.objects = rng.randint(5, 29) if seed % 3 == 0 else rng.randint(30, 300)
        self.is_cxx = rng.random() < 0.25
        self.has_names = rng.random() < 0.5
        self.percent = 100 if rng.random() < 0.4 else rng.choice((0, 1, 2, 5, 10))
        self.shared = rng.choice((0, 0, 1, 3))
        self.nouns = rng.sample(NOUNS, len(NOUNS))
        self.numbers = rng.sample(range(100, 1000), 100)
        count = rng.randint(8, 13)
        choices = SHAPES + ("pointer",) * (4 if self.is_cxx else 0)
        self.shapes = ["creation", *(rng.choice(choices) for _ in range(count - 1))]
        self.guilty = rng.randrange(count)
        self.helpers = ["asset_retain"] * count
        plain = [i for i, shape in enumerate(self.shapes) if shape not in ("creation", "pointer")]
        if rng.random() < 0.5 and len(plain) >= 4:
            for turn, index in enumerate(rng.sample(plain, rng.randint(4, len(plain)))):
                self.helpers[index] = ("keep_alive", "borrow_checked")[turn % 2]

    def name(self, taker: int, verb: str) -> str:
        return f"{self.nouns[taker]}_{verb}" if self.has_names else f"f{self.numbers.pop()}"

    def function(self, name: str, parameter: str, *body: str) -> None:
        lines = "".join(f"    {line}\n" for line in body if line)
        self.parts.functions.append(f"void {name}({parameter})\n{{\n{lines}}}\n")

    def bag(self, name: str) -> str:
        if f"static struct bag {name};" not in self.parts.globals:
            self.parts.globals.append(f"static struct bag {name};")
        return name

    def take(self, taker: int, statement: str) -> str:
        return f"taker = {taker};\n    {statement} {GUILTY if taker == self.guilty else ''}"

    def fault(self, taker: int, action: str = "return;") -> str:
        call = f"goes_wrong({self.percent}, {self.random.randint(1, 2)})"
        return f"if ({call}) {{ {action} }}" if taker == self.guilty else ""

    def storing(self, taker: int, bag: str, fault: str = "") -> str:
        name = self.name(taker, "attach")
        taking = self.take(taker, f"struct asset *held = {self.helpers[taker]}(asset);")
        self.function(name, "struct asset *asset", taking, fault, f"bag_add(&{bag}, held);")
        return f"{name}(asset);"

    def releasing(self, taker: int, verb: str, bag: str, fault: str = "") -> str:
        name = self.name(taker, verb)
        draw = f"struct asset *held = bag_draw(&{bag});"
        self.function(name, "void", draw, fault, "asset_release(held);", "sink++;")
        return f"{name}();"

    def drain(self, bag: str, *releases: str) -> None:
        self.parts.steps += [f"if ({bag}.count) {release}" for release in releases]
        self.parts.endings.append(f"while ({bag}.count) {releases[0]}")

    def add_scoped(self, taker: int) -> None:
        name = self.name(taker, "draw")
        taking = self.take(taker, f"struct asset *held = {self.helpers[taker]}(asset);")
        ending = (self.fault(taker), "asset_release(held);", "sink++;")
        self.function(name, "struct asset *asset", taking, *ending)
        self.parts.steps.append(f"{name}(asset);")

    def add_slot(self, taker: int, shape: str) -> None:
        bag = self.bag(f"bag{taker}")
        attach = self.storing(taker, bag)
        if shape in ("once", "twice"):
            self.parts.births += [attach] * (1 if shape == "once" else 2)
        else:
            self.parts.steps.append(attach)
        exits = [self.releasing(taker, "detach", bag, self.fault(taker))]
        if shape == "two exits":
            exits.append(self.releasing(taker, "reset", bag))
        self.drain(bag, *exits)

    def add_shared_release(self, taker: int, on_worker: bool) -> None:
        bag = "queue" if on_worker else "scene"
        is_first = f"static struct bag {bag};" not in self.parts.globals
        self.parts.steps.append(self.storing(taker, self.bag(bag), self.fault(taker)))
        if not is_first:
            return
        release = self.releasing(-1 - on_worker, "flush", bag)
        if on_worker:
            body = f"while ({bag}.count) {release}\n    return unused;"
            self.parts.globals.append("void *work(void *unused);")
            self.parts.functions.append(f"void *work(void *unused)\n{{\n    {body}\n}}\n")
            self.parts.steps.append(f"if ({bag}.count > 4) on_thread(work);")
            self.parts.endings.append("on_thread(work);")
        else:
            self.drain(bag, release, release)

    def add_pointer(self, taker: int) -> None:
        vector, add, clear = f"list{taker}", self.name(taker, "add"), self.name(taker, "clear")
        self.parts.globals.append(f"static std::vector<Counted> {vector};")
        taking = self.take(taker, f"{vector}.emplace_back(asset);")
        fault = self.fault(taker, f"{vector}.back().forget();")
        self.function(add, "struct asset *asset", taking, fault, "sink++;")
        self.function(clear, "void", f"{vector}.clear();", "sink++;")
        self.parts.steps += [f"{add}(asset);", f"if (below(3) == 0) {clear}();"]
        self.parts.endings.append(f"{clear}();")

    def add_creation(self) -> None:
        taking = self.take(0, "*slot = asset_retain(asset_new());")
        self.function("open_slot", "struct asset **slot", taking)
        ending = (self.fault(0), "asset_release(asset);", "sink++;")
        self.function("close_slot", "struct asset *asset", *ending)

    def main(self) -> str:
        parts, rng = self.parts, self.random
        cases = "".join(f"    case {i}: {step} break;\n" for i, step in enumerate(parts.steps))
        births = "".join(f"        {birth}\n" for birth in parts.births)
        endings = "".join(f"    {ending}\n" for ending in parts.endings)
        return f"""
static struct asset *window[WINDOW], *shared[4];

void step(unsigned live, unsigned choice)
{{
    unsigned count = {self.shared};
    struct asset *asset = count && below(4) == 0 ? shared[below(count)] : window[below(live)];
    switch (choice) {{
{cases}    }}
    sink++;
}}

void handle_event(unsigned live, unsigned choice)
{{
    step(live, choice);
    sink++;
}}

int main(int argc, char **argv)
{{
    (void)argv;
    is_fixed = argc > 1;
    state = {rng.getrandbits(32)};
    taker = MOST_LINES - 1;
    for (int i = 0; i < {self.shared}; i++)
        shared[i] = asset_retain(asset_new());
    for (unsigned made = 0; made < {self.objects - self.shared}; made++) {{
        if (made >= WINDOW)
            close_slot(window[made % WINDOW]);
        open_slot(&window[made % WINDOW]);
        struct asset *asset = window[made % WINDOW];
{births}        unsigned live = made < WINDOW ? made + 1 : WINDOW;
        for (unsigned i = 0; i < {rng.choice((10, 30, 60))}; i++) {{
            if (below(5) == 0)
                handle_event(live, below({len(parts.steps)}));
            else
                step(live, below({len(parts.steps)}));
        }}
        sink += asset->count;
        track_frame();
    }}
    for (unsigned i = 0; i < 2 * {len(parts.steps)}; i++)
        step(1, i / 2);
    for (int i = 0; i < WINDOW && window[i]; i++)
        close_slot(window[i]);
{endings}    for (int i = 0; i < {self.shared}; i++)
        asset_release(shared[i]);
    print_baseline();
    return 0;
}}
"""

    def write(self) -> Program:
        self.add_creation()
        for taker, shape in list(enumerate(self.shapes))[1:]:
            if shape == "scoped":
                self.add_scoped(taker)
            elif shape == "pointer":
                self.add_pointer(taker)
            elif shape in ("shared release", "worker"):
                self.add_shared_release(taker, shape == "worker")
            else:
                self.add_slot(taker, shape)
        functions = self.parts.functions
        prototypes = [f"{function.splitlines()[0]};" for function in functions]
        if not self.has_names:
            self.random.shuffle(functions)
        header = f'#include "{"pointer.hpp" if self.is_cxx else "runtime.h"}"'
        source = "\n".join([header, HELPERS, *self.parts.globals, *prototypes, *functions])
        source += self.main()
        line = 1 + source[: source.index(GUILTY)].count("\n")
        suffix = ".cpp" if self.is_cxx else ".c"
        return Program(source, suffix, line, self.guilty, self.objects, self.traits())

    def traits(self) -> frozenset[str]:
        shape = self.shapes[self.guilty]
        facts = {
            "always leaks": self.percent == 100,
            "rarely leaks": self.percent < 100,
            "fewer than 30 objects": self.objects < 30,
            "meaningless names": not self.has_names,
            "objects that live all run": self.shared > 0,
            "leak through layered helpers": self.helpers[self.guilty] != "asset_retain",
            "leak through a smart pointer": shape == "pointer",
            "leak released on another thread": shape == "worker",
            "leak with a shared release": shape in ("worker", "shared release"),
            "leak taken equally by all": shape in ("once", "twice", "creation"),
        }
        return frozenset(trait for trait, holds in facts.items() if holds)


HELPERS = """
static volatile long sink;

struct asset *keep_alive(struct asset *asset)
{
    asset = asset_retain(asset);
    sink++;
    return asset;
}

struct asset *borrow_checked(struct asset *asset)
{
    asset = asset ? keep_alive(asset) : NULL;
    sink++;
    return asset;
}
"""


def generate(seed: int) -> Program:
    return Writer(seed).write()
