"""Constants and arrays in XMI mean what they do in PlantUML."""

from xml.sax.saxutils import escape

from program import ROOT, ProgramTest

BOSS = [("Idle", "Busy", "T", "", "send ax[*].go"),
        ("Busy", "Done", "1ms", "forall (i : done) done[i]", "total = weight[0] + weight[1] + Boss.N")]
AXIS = [("Still", "Moved", "go", "index < N", "boss.done[index] = true")]
QUERIES = ["EF boss.Done", "AG (boss.Done imply boss.total == 6)", "EF (forall (i : ax) ax[i].Moved)",
           "AG (ax[1].Moved imply boss.done[1])", "AG !boss.done[0]", "AF[<=4ms] boss.Busy", "AF[<4ms] boss.Busy"]


def arrows(rows):
    lines = [f"[*] --> {rows[0][0]}"]
    for source, target, event, guard, effect in rows:
        trigger = event if event == "go" else f"after({event})"
        lines.append(f"{source} --> {target} : {trigger} {guard and f'[{guard}]'} / {effect}")
    return "\n".join(lines)


PLANTUML = f"""@startuml system
class Boss {{
  {{static}} T = N * 2ms
  {{static}} N = 2
  done : bool[N]
  weight : int[0..9][2] = {{1, 3}}
  total : int[0..9]
}}
object "boss : Boss" as boss
object "ax[N] : Axis" as ax
boss --> ax
ax --> boss
@enduml
@startuml Boss
{arrows(BOSS)}
@enduml
@startuml Axis
{arrows(AXIS)}
@enduml
"""


def value(tag, text):
    return f'<{tag} xmi:type="uml:OpaqueExpression"><body>{escape(text)}</body></{tag}>' if text else ""


def attribute(name, kind, default="", bounds=("", ""), more=""):
    return (f'<ownedAttribute xmi:id="{name}" name="{name}" type="{kind}" {more}>{value("defaultValue", default)}'
            f'{value("lowerValue", bounds[0])}{value("upperValue", bounds[1])}</ownedAttribute>')


def constant(name, default):
    return attribute(name, "digit", default, more='isStatic="true" isReadOnly="true"')


def active_class(name, attributes, rows):
    inside = f'<subvertex xmi:type="uml:Pseudostate" xmi:id="{name}0"/>'
    inside += f'<transition source="{name}0" target="{rows[0][0]}"/>'
    for state in [rows[0][0], *(row[1] for row in rows)]:
        inside += f'<subvertex xmi:type="uml:State" xmi:id="{state}" name="{state}"/>'
    for source, target, event, guard, effect in rows:
        inside += (f'<transition source="{source}" target="{target}"><trigger event="on_{event}"/>'
                   f'{guard and "<guard>" + value("specification", guard) + "</guard>"}'
                   f'{value("effect", effect)}</transition>')
    return (f'<packagedElement xmi:type="uml:Class" xmi:id="{name}" name="{name}">{attributes}<ownedBehavior '
            f'xmi:type="uml:StateMachine" name="{name}"><region>{inside}</region></ownedBehavior></packagedElement>')


def xmi(axes=("N", "N"), period="N * 2ms", in_axis="", instances=""):
    boss = (constant("T", period) + constant("N", "2") + attribute("done", "bool", bounds=("N", "N"))
            + attribute("weight", "digit", "{1, 3}", ("2", "2")) + attribute("total", "digit"))
    part = 'aggregation="composite"'
    timers = "".join(f'<packagedElement xmi:type="uml:TimeEvent" xmi:id="on_{time}" isRelative="true">'
                     f'{value("when", time)}</packagedElement>' for time in ("T", "1ms"))
    return f"""<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="http://www.omg.org/spec/UML">
<packagedElement xmi:type="uml:PrimitiveType" xmi:id="digit" name="int[0..9]"/>
<packagedElement xmi:type="uml:PrimitiveType" xmi:id="bool" name="Boolean"/>
<packagedElement xmi:type="uml:SignalEvent" xmi:id="on_go" name="go"/>{timers}
{active_class("Boss", boss, BOSS)}{active_class("Axis", in_axis, AXIS)}{instances}
<packagedElement xmi:type="uml:Class" xmi:id="Rig" name="Rig">
{attribute("boss", "Boss", more=part)}{attribute("ax", "Axis", bounds=axes, more=part)}
<ownedConnector><end role="boss"/><end role="ax"/></ownedConnector></packagedElement></uml:Model>"""


class ConstantsAndArrays(ProgramTest):
    def verdicts(self, name, text, *options):
        asked = [word for query in QUERIES for word in ("-q", query)]
        answers = self.json("check", self.write(name, text), *asked, *options, status=1)["queries"]
        return "".join(answer["verdict"][0] for answer in answers[:len(QUERIES)])

    def assert_one_axis(self, text):
        # The actions that index the axes are left free, so boss.done is in doubt.
        done = self.gnomon("check", self.write("rig.uml", text), "-q", "EF (ax.Moved && boss.Done)", status=3)
        self.assertIn("the part 'ax' is taken as one object", done.stderr)

    def test_verdicts_are_those_of_plantuml(self):
        for options, expected in [([], "hhhhfhf"), (["-D", "N=3"], "hfhhfff"), (["-D", "T=1ms"], "hhhhfhh")]:
            with self.subTest(options):
                self.assertEqual(self.verdicts("rig.puml", PLANTUML, *options), expected)
                self.assertEqual(self.verdicts("rig.uml", xmi(), *options), expected)

    def test_a_literal_multiplicity_and_other_spellings_of_a_time(self):
        for period in ("4", "4 ms"):
            self.assertEqual(self.verdicts("rig.uml", xmi(axes=("2", "2"), period=period)), "hhhhfhf")

    def test_an_open_multiplicity_is_one_object(self):
        for bounds in [("0", "*"), ("1", "4"), ("", "4"), ("1", "N"), ("M", "M"), ("300", "300")]:
            self.assert_one_axis(xmi(axes=bounds))

    def test_elements_never_share_a_part(self):
        text = xmi(in_axis=attribute("motor", "Motor", more='aggregation="composite"'),
                   instances='<packagedElement xmi:type="uml:Class" xmi:id="Motor" name="Motor"/>')
        self.assert_one_axis(text)

    def test_a_constant_whose_name_is_taken_stays_an_attribute(self):
        self.write("rig.uml", xmi(in_axis=constant("total", "7")))
        done = self.gnomon("check", "rig.uml", "-q", "EF (boss.total == 6 && ax[1].total == 7)")
        self.assertIn("'total' is no constant", done.stderr)

    def test_a_slot_gives_each_element_its_value(self):
        text = xmi(instances='<packagedElement xmi:type="uml:InstanceSpecification" name="b" classifier="Boss">'
                   f'<slot definingFeature="weight">{value("value", "5")}{value("value", "N")}</slot>'
                   '</packagedElement>')
        self.gnomon("check", self.write("rig.uml", text), "-q", "EF (b.weight[0] == 5 && b.weight[1] == 2)")


class Slips(ProgramTest):
    def test_one_machine_is_checked_without_the_queries_of_the_whole(self):
        done = self.gnomon("check", str(ROOT / "examples/crossing.uml"), "--machine", "Gate")
        self.assertIn("queries are left out", done.stderr)

    def test_a_link_without_its_colon_gets_a_hint(self):
        self.write("rig.puml", PLANTUML.replace("boss --> ax", "boss --> ax {latency = 1ms}"))
        self.assertIn("write boss --> ax : {latency = 1ms}", self.gnomon("check", "rig.puml", status=2).stderr)

    def test_a_guard_without_a_trigger_is_listed_once(self):
        self.write("door.puml", "@startuml\n[*] --> A\nA --> B : [card is valid]\nB --> A : push\n@enduml")
        report = self.json("check", "door.puml")
        self.assertIn("sm.[card is valid]", report["inputs"])
        self.assertNotIn("card is valid", str(report["assumptions"]))
