// Processes that run the same command, on one machine or many, and the one way in which they talk.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace base {

class Cluster {
public:
  virtual ~Cluster() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;

  // Every rank calls it with one message for each rank, itself too, and gets one from each. It returns once all have
  // called it, and never if one of them is lost.
  [[nodiscard]] virtual std::vector<std::string> exchange(const std::vector<std::string>& outgoing) = 0;

  [[nodiscard]] std::vector<std::string> tell_all(const std::string& message) {
    return exchange(std::vector(size(), message));
  }
};

} // namespace base
