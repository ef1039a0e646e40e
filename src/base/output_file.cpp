#include "base/output_file.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <system_error>

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace base {
namespace {

namespace fs = std::filesystem;
using Writer = std::function<void(std::ostream&)>;

void require(bool succeeded) {
  if (!succeeded) {
    throw std::system_error{errno != 0 ? errno : EIO, std::generic_category()};
  }
}

void write_stream(std::ostream& stream, const Writer& write) {
  require(stream.good());
  write(stream);
  require(stream.flush().good());
}

void write_in_place(const fs::path& path, const Writer& write) {
  std::ofstream file{path, std::ios::binary};
  write_stream(file, write);
  file.close();
  require(file.good());
}

bool is_open_as(const struct stat& file, int descriptor) {
  struct stat open = {};
  return fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev && open.st_ino == file.st_ino;
}

// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path link_target(fs::path path) {
  while (fs::is_symlink(path)) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666U & ~mask;
}

void replace(const fs::path& path, mode_t mode, const Writer& write) {
  std::string temporary = (path.parent_path() / ".gnomon-XXXXXX").string();
  const int descriptor = mkstemp(temporary.data());
  require(descriptor >= 0);
  close(descriptor);
  try {
    write_in_place(temporary, write);
    // Some file systems have no permissions; the file is good all the same.
    chmod(temporary.c_str(), mode);
    fs::rename(temporary, path);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

void write_any(const fs::path& path, const Writer& write) {
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  // Even when the shell has redirected standard output to a regular file, what else is printed must not be lost.
  if (path == "-" || (exists && is_open_as(old, STDOUT_FILENO))) {
    write_stream(std::cout, write);
  } else if (!exists) {
    require(errno == ENOENT); // In particular, the links do not form a loop.
    replace(link_target(path), mode_of_new_files(), write);
  } else if (is_open_as(old, STDERR_FILENO)) {
    write_stream(std::cerr, write);
  } else if (S_ISREG(old.st_mode)) {
    require(access(path.c_str(), W_OK) == 0);
    replace(link_target(path), old.st_mode & 0777U, write);
  } else {
    write_in_place(path, write);
  }
}

} // namespace

void write_file(const fs::path& path, const Writer& write) {
  try {
    write_any(path, write);
  } catch (const std::system_error& error) {
    throw OutputError{
        fmt::format("cannot write {}: {}", path == "-" ? "to standard output" : path.string(), error.code().message())};
  }
}

void write_file(const fs::path& path, std::string_view text) {
  write_file(path, [&](std::ostream& out) { out << text; });
}

} // namespace base
