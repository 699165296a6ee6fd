// Seeded choices that are the same with every standard library.
#ifndef LOWBIT_TESTS_SUPPORT_RANDOM_H_
#define LOWBIT_TESTS_SUPPORT_RANDOM_H_

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace lowbit::testing {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t Seed() { return engine_(); }

  // Both ends included.
  std::int64_t Between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(engine_() % (most - least + 1));
  }

  bool OneIn(int n) { return Between(1, n) == 1; }

  template <class Choices>
  auto Pick(const Choices& choices) {
    return *(std::begin(choices) + Between(0, std::ssize(choices) - 1));
  }
  template <class T>
  T Pick(std::initializer_list<T> choices) {
    return Pick<std::initializer_list<T>>(choices);
  }

  // A positive multiple of `unit`, at or near the end of a vector, a tile or a batch that is no
  // longer than `most`.
  std::int64_t Length(std::int64_t most, std::int64_t unit = 1) {
    std::int64_t boundary = std::int64_t{1} << Between(1, 13);
    while (boundary > most) boundary >>= Between(1, 4);
    if (OneIn(3) && 3 * boundary <= most) boundary *= 3;
    const std::int64_t length = OneIn(4) ? Between(1, most) : boundary + unit * Between(-2, 2);
    return length < unit ? unit : length / unit * unit;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_SUPPORT_RANDOM_H_
