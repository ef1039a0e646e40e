#!/usr/bin/env python3
"""What the translation of UML costs.

  uml_pairs.py time               explore each design and a hand-written network with the same timing
  uml_pairs.py uml FAMILY SIZE    print a design
  uml_pairs.py tck FAMILY SIZE    print its hand-written twin
  uml_pairs.py large              print a machine with 1,000 states, 6 levels and 8 regions
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from families import Network
from measure import Meter


def block(name: str, *lines: str) -> str:
    return "\n".join([f"@startuml {name}", *lines, "@enduml", ""])


def fischer_design(size: int) -> str:
    objects = [f'object "p{i} : Process" as p{i} {{\n  id = {i}\n}}\np{i} --> lock' for i in range(1, size + 1)]
    return block("system", f"class Lock {{\n  owner : int[0..{size}]\n}}",
                 f"class Process {{\n  id : int[1..{size}]\n}}", 'object "lock : Lock" as lock', *objects) + block(
        "Process", "state mine <<choice>>", "[*] --> Idle", "Idle --> Trying : after(1..*)",
        "Trying --> Waiting : when(lock.owner == 0) / takes(0..2); lock.owner = id", "Waiting --> mine : after(3..4)",
        "mine --> Critical : [lock.owner == id]", "mine --> Trying : [else]",
        "Critical --> Idle : after(1..2) / lock.owner = 0")


def add_urgent(net: Network, location: str) -> None:
    net.body.append(f"location:{net.current}:{location}{{urgent:}}")


def broadcast(net: Network, names: list[str], event: str, heard: str) -> None:
    for name in names:
        net.sync(f"{name}@{event}", *(f"{other}@{heard}?" for other in names if other != name))


def fischer_network(size: int) -> Network:
    """The format has no urgent edges, so a process that tries is kept in an urgent location while the lock is free."""
    net = Network(f"fischer_{size}")
    net.integer("owner", size)
    for i in range(1, size + 1):
        x = f"x{i}"
        net.process(f"P{i}", x, {"idle": "", "blocked": "", "writing": f"{x}<=2",
                                 "waiting": f"{x}<=4", "critical": f"{x}<=2"})
        add_urgent(net, "ready")
        net.edge("idle", "ready", guard=f"{x}>=1&&owner==0")
        net.edge("idle", "blocked", guard=f"{x}>=1&&owner!=0")
        net.edge("ready", "writing", update=f"{x}=0")
        net.edge("writing", "waiting", "write", update=f"{x}=0;owner={i}")
        net.edge("waiting", "critical", guard=f"{x}>=3&&owner=={i}", update=f"{x}=0")
        net.edge("waiting", "ready", guard=f"{x}>=3&&owner==0")
        net.edge("waiting", "blocked", guard=f"{x}>=3&&owner!={i}&&owner!=0")
        net.edge("critical", "idle", "release", guard=f"{x}>=1", update=f"{x}=0;owner=0")
        net.edge("ready", "blocked", "written")
        net.edge("blocked", "ready", "released")
    names = [f"P{i}" for i in range(1, size + 1)]
    broadcast(net, names, "write", "written")
    broadcast(net, names, "release", "released")
    return net


def crossing_design(size: int) -> str:
    trains = [f'object "t{i} : Train" as t{i}\nt{i} --> gate' for i in range(size)]
    return block("system", f"class Gate {{\n  trains : int[0..{size}]\n  {{queue = {size}}}\n}}",
                 'object "gate : Gate" as gate', *trains) + block(
        "Train", "[*] --> Far", "Far --> Near : after(30..*) / send gate.approach", "Near --> Crossing : after(20..25)",
        "Crossing --> Far : after(3..5) / send gate.leave") + block(
        "Gate", "state Down {", "[*] --> Lowering", "Lowering --> Closed : after(8..12)", "}", "[*] --> Open",
        "Open --> Down : approach / trains++", "Raising --> Down : approach / trains++", "Down : approach / trains++",
        "Down : leave [trains > 1] / trains--", "Down --> Raising : leave [trains == 1] / trains--",
        "Raising --> Open : after(8..12)")


def crossing_network(size: int) -> Network:
    """The gate has a queue, as in the design, and empties it without delay."""
    net = Network(f"crossing_{size}")
    net.integer("trains", size)
    net.integer("length", size)
    net.integer("queue", 1, size + 1)
    for i in range(size):
        x = f"x{i}"
        net.process(f"T{i}", x, {"far": "", "near": f"{x}<=25", "crossing": f"{x}<=5"})
        net.edge("far", "near", "send", guard=f"{x}>=30", update=f"{x}=0;queue[length]=1;length=length+1")
        net.edge("near", "crossing", guard=f"{x}>=20", update=f"{x}=0")
        net.edge("crossing", "far", "send", guard=f"{x}>=3", update=f"{x}=0;length=length+1")
        net.sync(f"T{i}@send", "Queue@send")
    net.process("Queue", "", {"empty": ""})
    add_urgent(net, "filled")
    shift = "".join(f"queue[{i}]=queue[{i + 1}];" for i in range(size)) + "length=length-1"
    for source in ("empty", "filled"):
        net.edge(source, "filled", "send")
    for code, event in enumerate(("leave", "approach")):
        net.edge("filled", "empty", event, guard=f"queue[0]=={code}&&length==1", update=shift)
        net.edge("filled", "filled", event, guard=f"queue[0]=={code}&&length>1", update=shift)
        net.sync(f"Queue@{event}", f"Gate@{event}")
    net.process("Gate", "y", {"open": "", "lowering": "y<=12", "closed": "", "raising": "y<=12"})
    net.edge("lowering", "closed", guard="y>=8")
    net.edge("raising", "open", guard="y>=8")
    for source in ("open", "raising"):
        net.edge(source, "lowering", "approach", update="y=0;trains=trains+1")
    for source in ("lowering", "closed"):
        net.edge(source, source, "approach", update="trains=trains+1")
        net.edge(source, source, "leave", guard="trains>1", update="trains=trains-1")
        net.edge(source, "raising", "leave", guard="trains==1", update="y=0;trains=0")
    return net


def tasks_design(size: int) -> str:
    tasks = [f'object "t{i} : Task" as t{i} {{\n  thread = cpu\n}}' for i in range(size)]
    return block("system", *tasks) + block("Task", "[*] --> Asleep", "Asleep --> Asleep : after(6..10) / takes(1..2)")


def tasks_network(size: int) -> Network:
    """Sporadic tasks on one processor. A task whose time has run out is urgent while the processor is free."""
    net = Network(f"tasks_{size}")
    net.integer("cpu", 1)
    for i in range(size):
        x = f"x{i}"
        net.process(f"T{i}", x, {"asleep": f"{x}<=10", "late": "", "running": f"{x}<=2"})
        add_urgent(net, "ready")
        net.edge("asleep", "running", "take", guard=f"{x}>=6&&cpu==0", update=f"{x}=0;cpu=1")
        net.edge("asleep", "late", guard=f"{x}>=10&&cpu==1")
        net.edge("ready", "running", "take", update=f"{x}=0;cpu=1")
        net.edge("running", "asleep", "give", guard=f"{x}>=1", update=f"{x}=0;cpu=0")
        net.edge("ready", "late", "taken")
        net.edge("late", "ready", "given")
    names = [f"T{i}" for i in range(size)]
    broadcast(net, names, "take", "taken")
    broadcast(net, names, "give", "given")
    return net


def large_design() -> str:
    """One state with 8 regions. Each holds 5 levels of 25 states, with actions, timers, signals and history."""
    def level(region: int, depth: int) -> list[str]:
        names = [f"R{region}L{depth}S{i}" for i in range(25)]
        lines = [f"state {name}" for name in names[1:]]
        lines += [f"state {names[0]} {{", *level(region, depth + 1), "}"] if depth < 4 else [f"state {names[0]}"]
        lines.append(f"[*] --> {names[0]}")
        for i, name in enumerate(names):
            lines += [f"{name} : entry / n{region} = {i}", f"{name} : exit / n{region} = (n{region} + 1) % 25",
                      f"{name} --> {names[(i + 1) % 25]} : e{i % 10} [n{region} != 7]",
                      f"{name} --> {names[i * 7 % 25]} : after({i + 1}..{i + 3})"]
        return lines + ([f"{names[3]} --> {names[0]}[H*] : back"] if depth < 4 else [])

    regions = "\n--\n".join("\n".join(level(region, 0)) for region in range(8))
    return block("system", "class Large {", *(f"  n{region} : int[0..24]" for region in range(8)), "}",
                 'object "large : Large" as large') + block("Large", "state Top {", regions, "}", "[*] --> Top")


@dataclass
class Pair:
    design: Callable[[int], str]
    network: Callable[[int], Network]
    usual_size: int


PAIRS = {"fischer": Pair(fischer_design, fischer_network, 8),
         "crossing": Pair(crossing_design, crossing_network, 6),
         "tasks": Pair(tasks_design, tasks_network, 6)}


def time_pairs(gnomon: str, smaller: int) -> None:
    meter = Meter(limit=120, processor_time=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name, pair in PAIRS.items():
            size = max(2, pair.usual_size - smaller)
            seconds = []
            for suffix, text in (("puml", pair.design(size)), ("tck", pair.network(size).text())):
                path = Path(scratch) / f"{name}-{size}.{suffix}"
                path.write_text(text, encoding="utf-8")
                cost = meter.median([gnomon, "explore", "--json", "--threads", "1", str(path)])
                if cost is None:
                    raise SystemExit(f"{path.name} takes more than {meter.limit} s")
                result = json.loads(cost.output)
                seconds.append(cost.seconds)
                print(f"{path.name:18} {cost.seconds:7.2f} s {result['discrete_states']:>10} states"
                      f" {result['stored_zones']:>10} zones")
            print(f"{'ratio':18} {seconds[0] / seconds[1]:7.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("time", "uml", "tck", "large"))
    parser.add_argument("family", nargs="?", choices=PAIRS, default="fischer")
    parser.add_argument("size", nargs="?", type=int, default=3)
    parser.add_argument("--gnomon", default=str(Path(__file__).parent.parent / "build/release/gnomon"))
    parser.add_argument("--smaller", type=int, default=0, help="take this much off each size")
    options = parser.parse_args()
    pair = PAIRS[options.family]
    if options.what == "time":
        time_pairs(options.gnomon, options.smaller)
    elif options.what == "large":
        print(large_design(), end="")
    else:
        print(pair.design(options.size) if options.what == "uml" else pair.network(options.size).text(), end="")


if __name__ == "__main__":
    main()
