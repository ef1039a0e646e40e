"""The memory limit, bit-state hashing and mpirun, through the program."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

from program import ENDLESS, GNOMON, ProgramTest

# Breadth first, a billion states lie before the goal; depth first, it ends the first branch.
COUNTERS = """int[0,1000] a, b, c;
process P() { state s; init s; trans
  s -> s {guard a < 1000; assign a++;}, s -> s {guard b < 1000; assign b++;}, s -> s {guard c < 1000; assign c++;}; }
system P;"""
PLAIN = ("--engine", "explicit", "--reductions", "none")
MPIRUN = ["mpirun", "--oversubscribe", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]
MPIRUN += ["--allow-run-as-root"] if os.geteuid() == 0 else []
# MPI itself never frees all that it allocates, and its memory hooks defeat the sanitizer's.
MPI_ENVIRONMENT = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}


class MemoryTest(ProgramTest):
    def test_the_limit_gives_unknown_and_says_what_was_covered(self):
        model = self.write("counters.xta", COUNTERS)
        answer = self.json("check", model, "-q", "A[] a + b + c < 3000", "--memory-limit", "120M", *PLAIN, status=3)
        self.assertRegex(answer["queries"][0]["reason"], r"memory limit .* after \d+ discrete states")


class RanksTest(ProgramTest):
    def mpirun(self, ranks, *arguments):
        return subprocess.Popen([*MPIRUN, "-n", str(ranks), GNOMON, *arguments], cwd=self.folder, env=MPI_ENVIRONMENT,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def test_a_run_is_rebuilt_across_ranks(self):
        job = self.mpirun(3, "check", "slow.puml", "-q", "AG (train.Crossing imply gate.Closed)", "--json")
        (answer,) = json.loads(job.communicate(timeout=120)[0])["queries"]
        self.assertEqual((job.returncode, answer["verdict"], answer["trace"][-1]["time"]), (1, "fails", "50"))

    def test_the_count_is_that_of_one_process(self):
        job = self.mpirun(2, "explore", "slow.puml", "--json")
        counted = json.loads(job.communicate(timeout=120)[0])["discrete_states"]
        self.assertEqual(counted, self.json("explore", "slow.puml")["discrete_states"])

    def test_a_lost_rank_gives_an_error_and_no_verdict(self):
        job = self.mpirun(2, "check", self.write("endless.tck", ENDLESS), "-q", "AG n >= 0", "--time-limit", "60")
        ranks = []
        while len(ranks) < 2:
            time.sleep(0.5)
            self.assertIsNone(job.poll())
            ranks = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        time.sleep(1)
        os.kill(int(ranks[1]), signal.SIGKILL)
        self.assertNotIn("holds", job.communicate(timeout=120)[0])
        self.assertNotIn(job.returncode, (0, 1))
