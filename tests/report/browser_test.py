import json
import os
import shutil

from program import FORCED_LAMP, STUCK_LAMP, ProgramTest, one_state_uppaal
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

NASTY = "</script><b>x</b> &amp; \\N"


def relay(objects):
    """A token goes round and round; the first object counts the laps."""
    lines = ["@startuml system", "class Head {", "laps : int[0..99] = 0", "}", 'object "n0 : Head" as n0']
    lines += [f'object "n{i} : Node" as n{i}' for i in range(1, objects)]
    lines += [f"n{i} --> n{(i + 1) % objects} : next {{latency = 1ms}}" for i in range(objects)]
    lines += ["@enduml", "@startuml Head", "[*] --> Holding", "Holding --> Waiting : after(2ms) / send next.token",
              "Waiting --> Holding : token / laps = (laps + 1) % 100", "@enduml",
              "@startuml Node", "[*] --> Waiting", "Waiting --> Holding : token",
              "Holding --> Waiting : after(2ms) / send next.token", "@enduml"]
    return "\n".join(lines)


class Page(ProgramTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                     "disable-component-update", "disable-sync", "window-size=1300,1100"]:
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def open(self, *arguments, status=1, **options):
        self.gnomon("check", *arguments, "--report", "page.html", status=status, **options)
        self.address = (self.folder / "page.html").as_uri()
        self.browser.get("about:blank")
        self.browser.get_log("performance")
        self.browser.get(self.address)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        requests = [event["params"]["request"]["url"] for event in events
                    if event["method"] == "Network.requestWillBeSent"]
        self.assertEqual(requests, [self.address])

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent)", selector)

    def click(self, selector):
        self.browser.find_element(By.CSS_SELECTOR, selector).click()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def test_stepping_lights_the_right_states_and_transition(self):
        self.open("slow.puml")
        self.assertEqual(self.texts(".node.lit text"), ["Crossing", "Protecting", "Lowering"])
        self.press(Keys.HOME)
        self.assertEqual(self.texts(".node.lit text"), ["Far", "Idle", "Open"])
        self.press(Keys.ARROW_RIGHT)
        self.assertEqual(self.texts(".node.lit text"), ["Near", "Idle", "Open"])
        self.assertIn("after(30s..*)", " ".join(self.texts(".edge.lit text")))
        self.assertRegex(self.texts("#position")[0], r"^step 1 of \d+, at 30 s$")
        self.click("#previous")
        self.assertEqual(self.texts(".node.lit text"), ["Far", "Idle", "Open"])
        self.click("#sequence .message text")
        self.assertEqual(self.texts(".node.lit text"), ["Near", "Idle", "Open"])
        self.assertRegex(self.texts("#sequence .message text")[0], r"^approach · \d+ ms$")

    def test_it_says_what_was_checked(self):
        self.open("slow.puml", "--time-limit", "60", "--save-trace", "run.json")
        facts = self.texts("#facts")[0]
        self.assertIn(json.loads(self.read("run.json"))["model"], facts)
        self.assertIn(self.gnomon("--version").stdout.strip(), facts)
        self.assertIn("check slow.puml --time-limit 60", facts)

    def test_names_stay_text(self):
        self.write("<b>.xml", one_state_uppaal(NASTY))
        self.open("<b>.xml", "-q", "AG false", "-q", NASTY, status=2)
        self.assertEqual(self.texts("b"), [])
        self.assertEqual(self.texts("h1"), ["<b>.xml"])
        self.assertEqual(self.texts(".formula")[1], NASTY)
        self.assertEqual(self.texts("#sequence .state text"), [NASTY])
        self.assertEqual(" ".join(self.texts(".node.lit text")), NASTY)

    def test_loops_and_locks_are_marked_and_a_loop_repeats(self):
        self.write("forced.tck", FORCED_LAMP)
        self.open("forced.tck", "-q", "AF Lamp.broken")
        self.assertEqual(len(self.texts("#sequence .loop, #timing .loop")), 2)
        last = self.texts("#position")
        self.press(Keys.ARROW_RIGHT)
        self.assertNotEqual(self.texts("#position"), last)
        self.open(self.write("stuck.tck", STUCK_LAMP), "-q", "EF Lamp.off", "-q", "AG !deadlock")
        self.assertIn("deadlock", self.texts(".ending")[0])
        self.click("[data-trace='0']")
        self.assertEqual((self.texts("#title"), self.texts(".ending")), (["EF Lamp.off"], []))

    def test_without_dot_it_says_so_and_has_the_rest(self):
        self.open("slow.puml", env={**os.environ, "PATH": str(self.folder)})
        self.assertIn("dot was not found", self.texts("#machines")[0])
        self.assertEqual(self.texts(".now"), ["Crossing", "Protecting", "Lowering"])
        self.assertIn("Lowering", self.texts("#timing text"))

    def test_twenty_objects_and_a_thousand_steps_in_light_and_dark(self):
        self.open(self.write("relay.puml", relay(20)), "-q", "AG n0.laps < 17")
        self.assertEqual(self.texts("#position"), ["step 1020 of 1020, at 1.02 s"])
        self.assertEqual(len(self.texts("#sequence .head")), 20)
        self.press(Keys.ARROW_LEFT * 3)
        self.assertEqual(self.texts("figure.lit figcaption"), ["n19Holding"])
        self.assertTrue(self.browser.execute_script("""
            const [pane, cursor, head] = ["#sequence", ".cursor", ".head:last-child"].map(
              (selector) => document.querySelector(selector).getBoundingClientRect());
            return cursor.top >= pane.top && cursor.bottom <= pane.bottom && head.right <= pane.right;"""))
        body = self.browser.find_element(By.TAG_NAME, "body")
        light = body.value_of_css_property("background-color")
        self.click("#theme")
        self.assertNotEqual(body.value_of_css_property("background-color"), light)
