// Random numbers that are the same everywhere, which those of <random>'s distributions are not.
#ifndef LOWBIT_ORACLE_RANDOM_H_
#define LOWBIT_ORACLE_RANDOM_H_

#include <cstdint>
#include <iterator>

namespace lowbit::internal {

// SplitMix64 (Steele, Lea and Flood, 2014). Draw once per statement: the order in which operands
// and arguments are evaluated differs between compilers.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t Next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  // An independent stream for each `key`; this one does not advance.
  Random Fork(std::uint64_t key) const {
    return Random(Random(state_).Next() ^ Random(~key).Next());
  }

  std::int64_t Below(std::int64_t limit) { return static_cast<std::int64_t>(Next() % limit); }
  std::int64_t Between(std::int64_t low, std::int64_t high) { return low + Below(high - low + 1); }
  bool OneIn(std::int64_t count) { return Below(count) == 0; }

  template <class Items>
  auto Pick(const Items& items) {
    return std::data(items)[Below(std::ssize(items))];
  }

  // Mean 0 and deviation 1: the sum of four uniform numbers.
  double Bell() {
    const std::uint64_t bits = Next();
    const auto sum = (bits & 0xFFFF) + (bits >> 16 & 0xFFFF) + (bits >> 32 & 0xFFFF) + (bits >> 48);
    constexpr double kSqrt3 = 1.7320508075688772;
    return (static_cast<double>(sum) - 2 * 0xFFFF) * (kSqrt3 / 0x10000);
  }

 private:
  std::uint64_t state_;
};

}  // namespace lowbit::internal

#endif  // LOWBIT_ORACLE_RANDOM_H_
