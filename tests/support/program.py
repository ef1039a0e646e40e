"""For tests that drive the program: a scratch folder, a way to run gnomon in it, and a few models."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.sax.saxutils import quoteattr

ROOT = Path(__file__).resolve().parents[2]
GNOMON = str(Path(os.environ.get("GNOMON", ROOT / "build/dev/gnomon")).resolve())
CROSSING = (ROOT / "examples/crossing.puml").read_text(encoding="utf-8")
SLOW_CROSSING = CROSSING.replace("Closed : after(8s..12s)", "Closed : after(8s..16s)")

LAMP = """system:lamp
event:press
event:tau
clock:1:x
int:1:0:3:0:uses
process:Lamp
location:Lamp:off{initial:}
location:Lamp:on{invariant:x<=5}
location:Lamp:broken{}
edge:Lamp:off:on:press{provided:x>=2 : do:x=0;uses=1}
edge:Lamp:on:off:tau{provided:x==5}
process:User
location:User:here{initial:}
edge:User:here:here:press{}
sync:User@press:Lamp@press
"""
FORCED_LAMP = LAMP.replace("off{initial:}", "off{initial: : invariant:x<=5}")
STUCK_LAMP = LAMP.replace("x==5", "x==6")

# Too many states to visit: only a limit ends its search.
ENDLESS = """system:endless
event:tau
int:1:0:2000000000:0:n
process:P
location:P:a{initial:}
edge:P:a:a:tau{do:n=n+1}
"""
ENDLESS_QUERY = "AG n != 1999999999"


def one_state_xmi(state):
    return f"""<?xml version="1.0"?>
<uml:Model xmi:version="20131001" xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="urn:uml" xmi:id="m">
<packagedElement xmi:type="uml:StateMachine" xmi:id="s" name="M"><region xmi:type="uml:Region" xmi:id="r">
<subvertex xmi:type="uml:Pseudostate" xmi:id="i"/><subvertex xmi:type="uml:State" xmi:id="a" name={quoteattr(state)}/>
<transition xmi:type="uml:Transition" xmi:id="t" source="i" target="a"/></region></packagedElement></uml:Model>"""


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write("lamp.tck", LAMP)
        self.write("slow.puml", SLOW_CROSSING)

    def write(self, name, text):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def gnomon(self, *arguments, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run([GNOMON, *arguments], cwd=self.folder, encoding="utf-8", errors="replace", timeout=120,
                              **options)
        self.assertEqual(done.returncode, status, f"{done.stdout}{done.stderr}")
        return done

    def json(self, *arguments, status=0):
        return json.loads(self.gnomon(*arguments, "--json", status=status).stdout)
