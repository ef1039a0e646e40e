#include "cli/ranks.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <dlfcn.h>

#include "base/errors.hpp"

namespace cli {
namespace {

std::size_t count_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 1 : std::max<std::size_t>(std::strtoul(text, nullptr, 10), 1);
}

} // namespace

std::unique_ptr<base::Cluster> join_cluster() {
  if (count_in("OMPI_COMM_WORLD_SIZE") == 1) {
    return nullptr;
  }
  const std::filesystem::path module =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("libgnomon_mpi.so");
  // Global, since MPI's own plug-ins look for its symbols.
  void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* join = library == nullptr ? nullptr : dlsym(library, "gnomon_join_cluster");
  if (join == nullptr) {
    throw base::Unsupported{std::string{"gnomon cannot run under mpirun: "} + dlerror() +
                            "; install libopenmpi-dev and configure the build again"};
  }
  return std::unique_ptr<base::Cluster>{reinterpret_cast<base::Cluster* (*)()>(join)()};
}

std::size_t ranks_on_this_machine() {
  return count_in("OMPI_COMM_WORLD_LOCAL_SIZE");
}

} // namespace cli
