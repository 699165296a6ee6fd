// A buffer that catches any access outside it.
#ifndef LOWBIT_TESTS_SUPPORT_GUARDED_BUFFER_H_
#define LOWBIT_TESTS_SUPPORT_GUARDED_BUFFER_H_

#include <cstddef>
#include <cstdint>

namespace lowbit::testing {

// It lies between two pages that fault. The bytes between it and them hold the same filling as the
// buffer, which shows a stray write.
class GuardedBuffer {
 public:
  enum class Placement {
    kAtStart,    // against the lower page, and so aligned
    kAtEnd,      // against the upper page
    kUnaligned,  // at an odd address
  };

  GuardedBuffer(std::size_t size, Placement placement, std::uint8_t filling);
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer();

  std::uint8_t* data() const { return data_; }
  std::size_t size() const { return size_; }

  bool SurroundingsAreUntouched() const;

 private:
  std::size_t size_;
  std::size_t page_;
  std::size_t room_;  // between the two pages
  std::uint8_t filling_;
  std::uint8_t* room_start_;
  std::uint8_t* data_;
};

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_SUPPORT_GUARDED_BUFFER_H_
