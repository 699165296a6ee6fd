// Where a call runs: on which threads, and with which instructions.
#ifndef LOWBIT_CONTEXT_H_
#define LOWBIT_CONTEXT_H_

#include <cstdint>
#include <type_traits>

#include "lowbit/names.h"
#include "lowbit/status.h"

namespace lowbit {

// The paths, from the plainest to the widest.
enum class Isa : std::int32_t {
  kReference,  // scalar loops; also what runs on a CPU without any of the others
  kNeon,
  kAvx2,        // with FMA, F16C and BMI2
  kAvx512,      // F, VL, DQ and BW
  kAvx512Bf16,  // the same with VBMI and BF16: Zen 4, Sapphire Rapids and later
};

template <>
struct Names<Isa> {
  static constexpr NamedValue<Isa> kAll[] = {
      {Isa::kReference, "reference"},
      {Isa::kNeon, "neon"},
      {Isa::kAvx2, "avx2"},
      {Isa::kAvx512, "avx512"},
      {Isa::kAvx512Bf16, "avx512_bf16"},
  };
};

// A reference to the work of one round, valid until Executor::Run returns. It never throws.
class Task {
 public:
  template <class Function, std::enable_if_t<!std::is_same_v<Function, Task>, int> = 0>
  Task(const Function& function)
      : function_(&function), call_([](const void* erased, int index) {
          (*static_cast<const Function*>(erased))(index);
        }) {}

  void operator()(int index) const { call_(function_, index); }

 private:
  const void* function_;
  void (*call_)(const void*, int);
};

// The caller's threads. The bytes of a result never depend on how many there are.
//
// Every operator but HANS writes its outputs in one call of Run, with at most NumWorkers() tasks.
// So threads that each make the same call "into" the same buffers may each pass an executor that
// runs only that thread's share of the tasks.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual int NumWorkers() const = 0;

  // The least work that is worth a task, in elements of a simple operator. The default pays for
  // waking a thread; workers that spin can do with less.
  virtual std::int64_t MinTaskSize() const { return std::int64_t{1} << 17; }

  // Calls task(i) for each i below `count`, in any order and on any threads, then returns.
  virtual void Run(int count, Task task) = 0;
};

// The last argument of every operator.
struct Context {
  Executor* executor = nullptr;    // null: the calling thread
  Isa max_isa = Isa::kAvx512Bf16;  // kReference takes the plain path
};

// The path that a call with this context takes: the widest that the CPU has and that neither
// `max_isa` nor the environment variable LOWBIT_ISA rules out. The variable is read once. If it
// is not the name of an Isa, this and every operator fail.
Result<Isa> ActiveIsa(const Context& context = {});

// Whether this CPU and this build have the path, whatever LOWBIT_ISA says.
bool IsSupported(Isa isa);

}  // namespace lowbit

#endif  // LOWBIT_CONTEXT_H_
