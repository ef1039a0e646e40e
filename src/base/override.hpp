// Gives a variable another value until the end of the scope, however the scope is left.
#pragma once

#include <type_traits>
#include <utility>

namespace base {

template <class T>
class Override {
public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_{variable}, old_{std::exchange(variable, std::move(value))} {}
  ~Override() { variable_ = std::move(old_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

private:
  T& variable_;
  T old_;
};

} // namespace base
