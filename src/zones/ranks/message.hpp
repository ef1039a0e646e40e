// Values as bytes, between ranks that run the same program on the same kind of machine.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/expr.hpp"

namespace zones {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

template <Plain T>
void put_each(std::string& message, std::span<const T> items) {
  message.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

template <Plain T>
void put(std::string& message, const T& value) {
  put_each<T>(message, {&value, 1});
}

template <Plain T>
void put_list(std::string& message, const std::vector<T>& items) {
  put(message, items.size());
  put_each<T>(message, items);
}

void put_expr(std::string& message, const model::Expr& expr);

class Reader {
public:
  explicit Reader(std::string_view message) : rest_{message} {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  template <Plain T>
  void get_each(std::span<T> items) {
    rest_.copy(reinterpret_cast<char*>(items.data()), items.size_bytes());
    rest_.remove_prefix(items.size_bytes());
  }

  template <Plain T>
  [[nodiscard]] T get() {
    T value{};
    get_each<T>({&value, 1});
    return value;
  }

  template <Plain T>
  [[nodiscard]] std::vector<T> get_list() {
    std::vector<T> items(get<std::size_t>());
    get_each<T>(items);
    return items;
  }

  // Without its positions.
  [[nodiscard]] model::Expr get_expr();

private:
  std::string_view rest_;
};

} // namespace zones
