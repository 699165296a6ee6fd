#ifndef LOWBIT_CLI_WORKERS_H_
#define LOWBIT_CLI_WORKERS_H_

#include "cli/commands.h"
#include "lowbit/thread_pool.h"

namespace lowbit::cli {

// The threads and the path that the options ask for.
class Workers {
 public:
  explicit Workers(const Options& options) : pool_(options.threads) {
    if (options.threads > 1) context_.executor = &pool_;
    if (options.reference) context_.max_isa = Isa::kReference;
  }

  const Context& context() const { return context_; }
  int count() const { return pool_.NumWorkers(); }

 private:
  ThreadPool pool_;
  Context context_;
};

}  // namespace lowbit::cli

#endif  // LOWBIT_CLI_WORKERS_H_
