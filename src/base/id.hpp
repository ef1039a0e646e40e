// Ids are enumerations without enumerators, so that one kind never converts into another.
#pragma once

#include <cstddef>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

namespace base {

template <class Id>
  requires std::is_enum_v<Id>
[[nodiscard]] constexpr std::size_t index(Id id) {
  return static_cast<std::size_t>(id);
}

// The id `distance` places after `first`, as in an array.
template <class Id>
[[nodiscard]] constexpr Id advance(Id first, std::size_t distance) {
  return static_cast<Id>(index(first) + distance);
}

// A vector that only its own kind of id can index.
template <class Id, class T>
class IdVector : public std::vector<T> {
public:
  using std::vector<T>::vector;

  decltype(auto) operator[](Id id) { return std::vector<T>::operator[](index(id)); }
  decltype(auto) operator[](Id id) const { return std::vector<T>::operator[](index(id)); }

  [[nodiscard]] Id next_id() const { return static_cast<Id>(this->size()); }

  Id add(T item) {
    const Id id = next_id();
    this->push_back(std::move(item));
    return id;
  }

  [[nodiscard]] auto ids() const {
    return std::views::iota(std::size_t{0}, this->size()) |
           std::views::transform([](std::size_t i) { return static_cast<Id>(i); });
  }
};

} // namespace base
