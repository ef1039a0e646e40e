from program import LAMP, ProgramTest

QUERIES = "dark: expect fails always Lamp.off\nlit: response(Lamp.on, Lamp.off)\nused: EF uses == 1\n"


class ContinuousIntegration(ProgramTest):
    def test_a_query_that_is_expected_to_fail_must_fail(self):
        query = self.json("check", "lamp.tck", "-q", "expect fails never Lamp.on", "--junit", "out.xml")["queries"][0]
        self.assertEqual((query["verdict"], query["expected"], query["means"]), ("fails", "fails", "AG !Lamp.on"))
        self.assertIn('failures="0"', self.read("out.xml"))
        self.gnomon("check", "lamp.tck", "-q", "expect fails never Lamp.broken", "--junit", "out.xml", status=1)
        self.assertIn('failures="1"', self.read("out.xml"))

    def test_a_baseline_stops_a_slower_answer_and_another_verdict(self):
        self.write("lamp.q", QUERIES)
        self.write("old.json", self.gnomon("check", "lamp.tck", "lamp.q", "--json").stdout)
        for old, new, status, change in [("5", "5", 0, ""), ("5", "4", 0, ""), ("5", "6", 1, "lit: was 5, now 6"),
                                         ("uses=1", "uses=2", 1, "used: was 'holds', now 'fails'")]:
            self.write("new.tck", LAMP.replace(old, new))
            done = self.gnomon("check", "new.tck", "lamp.q", "--baseline", "old.json", status=status)
            self.assertIn(change, done.stdout)

    def test_a_file_that_is_no_baseline_is_refused(self):
        for text in ["{", "[]", '{"queries": [1]}']:
            done = self.gnomon("check", "lamp.tck", "-q", "true", "--baseline", self.write("old.json", text), status=2)
            self.assertIn("old.json:1:", done.stderr)

    def test_a_fair_line_is_no_query(self):
        self.write("lamp.q", "eventually Lamp.on\nfair process Lamp\n")
        [query] = self.json("check", "lamp.tck", "lamp.q")["queries"]
        self.assertEqual((query["verdict"], query["fairness"]), ("holds", ["fair weak process Lamp"]))
