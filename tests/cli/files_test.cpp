#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>

#include <unistd.h>

#include "base/output_file.hpp"
#include "cli/resources.hpp"
#include "support/catch.hpp"

namespace {

namespace fs = std::filesystem;

struct Scratch {
  fs::path folder = fs::temp_directory_path() / ("gnomon-files-test-" + std::to_string(getpid()));

  Scratch() { fs::create_directory(folder); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { fs::remove_all(folder); }

  void write(const fs::path& name, const std::string& text) const {
    fs::create_directories((folder / name).parent_path());
    base::write_file(folder / name, text);
  }

  [[nodiscard]] std::string read(const fs::path& name) const {
    std::ifstream file{folder / name};
    return {std::istreambuf_iterator{file}, {}};
  }
};

} // namespace

TEST_CASE_METHOD(Scratch, "a write that is given up leaves the old file and nothing else") {
  write("out", "old");
  const auto give_up = [](std::ostream& out) {
    out << "half" << std::flush;
    throw std::logic_error{"given up"};
  };
  CHECK_THROWS_AS(base::write_file(folder / "out", give_up), std::logic_error);
  CHECK(read("out") == "old");
  CHECK(std::distance(fs::directory_iterator{folder}, {}) == 1);
}

TEST_CASE_METHOD(Scratch, "links and permissions outlast a write") {
  fs::create_symlink("target", folder / "link");
  write("link", "first");
  fs::permissions(folder / "target", fs::perms::owner_all);
  write("link", "second");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(read("target") == "second");
  CHECK(fs::status(folder / "target").permissions() == fs::perms::owner_all);
}

TEST_CASE_METHOD(Scratch, "what cannot be written is an error") {
  fs::create_symlink("loop", folder / "loop");
  CHECK_THROWS_AS(base::write_file(folder / "loop", "x"), base::OutputError);
  CHECK_THROWS_AS(base::write_file(folder / "missing/out", "x"), base::OutputError);
  CHECK_THROWS_AS(base::write_file(folder, "x"), base::OutputError);
}

TEST_CASE_METHOD(Scratch, "the default memory limit follows the tightest of machine and control groups") {
  CHECK(!cli::usable_memory(folder));
  write("proc/meminfo", "MemTotal: 4000 kB\nMemAvailable: 1000 kB\n");
  CHECK(cli::usable_memory(folder) == 921'600);

  write("proc/self/cgroup", "4:memory:/old\n0::/outer/inner\n");
  write("sys/fs/cgroup/outer/inner/memory.max", "max\n");
  write("sys/fs/cgroup/outer/memory.max", "500000\n");
  CHECK(cli::usable_memory(folder) == 450'000);

  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n");
  CHECK(cli::usable_memory(folder) == 900);
}
