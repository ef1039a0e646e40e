"""Families of timed automata in TChecker's format: families.py FAMILY SIZE prints one model."""

import argparse
from collections.abc import Callable


class Network:
    """Lines of a .tck file. Locations and edges go to the process that was begun last."""

    def __init__(self, name: str) -> None:
        self.head = [f"system:{name}", "event:tau"]
        self.body: list[str] = []
        self.syncs: list[str] = []
        self.current = ""

    def integer(self, name: str, most: int, length: int = 1) -> None:
        self.head.append(f"int:{length}:0:{most}:0:{name}")

    def process(self, name: str, clocks: str, locations: dict[str, str]) -> None:
        """`locations` gives the invariant of each, or "committed". The first is the initial one."""
        self.current = name
        self.head += [f"clock:1:{clock}" for clock in clocks.split()]
        self.body.append(f"process:{name}")
        for place, (location, invariant) in enumerate(locations.items()):
            kind = "committed:" if invariant == "committed" else invariant and f"invariant:{invariant}"
            self.body.append(f"location:{name}:{location}{attributes('' if place else 'initial:', kind)}")

    def edge(self, source: str, target: str, event: str = "tau", guard: str = "", update: str = "") -> None:
        if f"event:{event}" not in self.head:
            self.head.append(f"event:{event}")
        labels = attributes(guard and f"provided:{guard}", update and f"do:{update}")
        self.body.append(f"edge:{self.current}:{source}:{target}:{event}{labels}")

    def sync(self, *partners: str) -> None:
        self.syncs.append(":".join(["sync", *partners]))

    def text(self) -> str:
        return "\n".join([*self.head, *self.body, *self.syncs, ""])


def attributes(*parts: str) -> str:
    return "{" + " : ".join(filter(None, parts)) + "}"


def fischer(size: int) -> Network:
    """Mutual exclusion by writing one's number, and reading it back after any rival must have written."""
    net = Network(f"fischer_{size}")
    net.integer("turn", size)
    for i in range(1, size + 1):
        x = f"x{i}"
        net.process(f"P{i}", x, {"idle": "", "writing": f"{x}<=4", "waiting": "", "critical": ""})
        net.edge("idle", "writing", guard="turn==0", update=f"{x}=0")
        net.edge("writing", "waiting", update=f"{x}=0;turn={i}")
        net.edge("waiting", "writing", guard="turn==0", update=f"{x}=0")
        net.edge("waiting", "critical", guard=f"{x}>4&&turn=={i}")
        net.edge("critical", "idle", update="turn=0")
    return net


def csma(size: int) -> Network:
    """Stations share a bus. Those that start within the propagation delay collide, and all back off."""
    delay, frame = 13, 400
    net = Network(f"csma_{size}")
    for i in range(1, size + 1):
        x = f"x{i}"
        net.process(f"Station{i}", x, {"quiet": "", "sending": f"{x}<={frame}", "backoff": f"{x}<={2 * delay}"})
        for source in ("quiet", "backoff"):
            net.edge(source, "sending", "start", update=f"{x}=0")
            net.edge(source, "backoff", "busy", update=f"{x}=0")
        net.edge("sending", "quiet", "finish", guard=f"{x}=={frame}")
        net.edge("sending", "backoff", "jam", update=f"{x}=0")
        net.edge("backoff", "backoff", "jam", update=f"{x}=0")
        net.edge("quiet", "quiet", "jam")
        for event in ("start", "busy", "finish"):
            net.sync(f"Station{i}@{event}", f"Bus@{event}")
    net.process("Bus", "y", {"free": "", "carrying": "", "collision": f"y<{delay}"})
    net.edge("free", "carrying", "start", update="y=0")
    net.edge("carrying", "carrying", "busy", guard=f"y>={delay}")
    net.edge("carrying", "free", "finish")
    net.edge("carrying", "collision", "start", guard=f"y<{delay}", update="y=0")
    net.edge("collision", "free", "jam")
    net.sync("Bus@jam", *(f"Station{i}@jam" for i in range(1, size + 1)))
    return net


def token_ring(size: int) -> Network:
    """A timed token: each node sends for its slot, and goes on sending if the token came round early."""
    slot, rotation = 10, 25 * size
    net = Network(f"token_ring_{size}")
    for i in range(size):
        hold = f"hold{i}"
        # Two clocks take turns: one measures the rotation that ended, the other the one that began.
        clocks = [f"even{i}", f"odd{i}"]
        locations: dict[str, str] = {}
        for lap in (0, 1):
            locations |= {f"idle{lap}": "", f"slot{lap}": f"{hold}<={slot}"}
            locations[f"extra{lap}"] = f"{clocks[lap]}<={rotation}"
        if i == 0:
            locations = {"slot0": locations["slot0"]} | locations
        net.process(f"Node{i}", " ".join([hold, *clocks]), locations)
        for lap in (0, 1):
            old, new = clocks[lap], clocks[1 - lap]
            net.edge(f"idle{lap}", f"slot{lap}", "take", update=f"{hold}=0;{new}=0")
            net.edge(f"slot{lap}", f"idle{1 - lap}", "give", guard=f"{hold}>={slot}&&{old}>={rotation}")
            net.edge(f"slot{lap}", f"extra{lap}", guard=f"{hold}>={slot}&&{old}<{rotation}")
            net.edge(f"extra{lap}", f"idle{1 - lap}", "give")
        net.sync(f"Node{i}@give", f"Node{(i + 1) % size}@take")
    return net


def philosophers(size: int) -> Network:
    """Each takes the left fork, and puts it back if the right one does not come in time."""
    net = Network(f"philosophers_{size}")
    net.integer("taken", 1, size)
    for i in range(size):
        x, left, right = f"x{i}", f"taken[{i}]", f"taken[{(i + 1) % size}]"
        net.process(f"P{i}", x, {"thinking": "", "hungry": f"{x}<=3", "eating": f"{x}<=8", "rising": f"{x}<=1"})
        net.edge("thinking", "hungry", guard=f"{left}==0", update=f"{left}=1;{x}=0")
        net.edge("hungry", "thinking", guard=f"{x}>=3", update=f"{left}=0")
        net.edge("hungry", "eating", guard=f"{right}==0", update=f"{right}=1;{x}=0")
        net.edge("eating", "rising", guard=f"{x}>=6", update=f"{right}=0;{x}=0")
        net.edge("rising", "thinking", update=f"{left}=0")
    return net


def trains(size: int) -> Network:
    """Trains share one bridge. A controller stops those that come second, and lets them go in order."""
    net = Network(f"trains_{size}")
    net.integer("line", size, size + 1)
    net.integer("length", size)
    shift = ";".join([*(f"line[{k}]=line[{k + 1}]" for k in range(size)), "length=length-1"])
    for i in range(1, size + 1):
        x = f"x{i}"
        net.process(f"Train{i}", x,
                    {"far": "", "near": f"{x}<=18", "stopped": "", "starting": f"{x}<=12", "bridge": f"{x}<=6"})
        net.edge("far", "near", "approach", update=f"{x}=0;line[length]={i};length=length+1")
        net.edge("near", "stopped", "stop", guard=f"{x}<=9&&line[length-1]=={i}")
        net.edge("near", "bridge", guard=f"{x}>9", update=f"{x}=0")
        net.edge("stopped", "starting", "go", guard=f"line[0]=={i}", update=f"{x}=0")
        net.edge("starting", "bridge", guard=f"{x}>=5", update=f"{x}=0")
        net.edge("bridge", "far", "leave", guard=f"{x}>=2", update=shift)
        for event in ("approach", "stop", "go", "leave"):
            net.sync(f"Train{i}@{event}", f"Controller@{event}")
    net.process("Controller", "", {"free": "", "taken": "", "stopping": "committed"})
    net.edge("free", "taken", "approach", guard="length==0")
    net.edge("free", "taken", "go", guard="length>0")
    net.edge("taken", "stopping", "approach")
    net.edge("stopping", "taken", "stop")
    net.edge("taken", "free", "leave")
    return net


def assembly_line(size: int) -> Network:
    """Machines with uncertain working times hand parts on, through buffers of one part."""
    net = Network(f"assembly_line_{size}")
    net.integer("full", 1, size)
    for i in range(size):
        x = f"x{i}"
        net.process(f"Machine{i}", x, {"empty": "", "working": f"{x}<={5 + i % 3}", "done": ""})
        net.edge("empty", "working", guard=f"full[{i}]==1" if i else "", update=f"full[{i}]=0;{x}=0")
        net.edge("working", "done", guard=f"{x}>={2 + i % 2}")
        last = i + 1 == size
        net.edge("done", "empty", guard="" if last else f"full[{i + 1}]==0", update="" if last else f"full[{i + 1}]=1")
    return net


# With the size at which TChecker needs seconds.
FAMILIES: dict[str, tuple[Callable[[int], Network], int]] = {
    "fischer": (fischer, 9),
    "csma": (csma, 10),
    "token-ring": (token_ring, 20),
    "philosophers": (philosophers, 7),
    "trains": (trains, 7),
    "assembly-line": (assembly_line, 6),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("size", type=int)
    options = parser.parse_args()
    print(FAMILIES[options.family][0](options.size).text(), end="")
