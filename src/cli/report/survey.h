// Every format over a checkpoint's tensors, one tensor at a time.
#ifndef LOWBIT_CLI_REPORT_SURVEY_H_
#define LOWBIT_CLI_REPORT_SURVEY_H_

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "cli/report/trial.h"
#include "cli/safetensors.h"

namespace lowbit::cli {

// A line of the table.
struct Row {
  std::string name;
  std::string format;
  Trial trial = nullptr;
  DType dtype = DType::kUint8;

  Measures total = {};
  double worst_db = std::numeric_limits<double>::infinity();  // of one tensor
};

struct Count {
  void Add(std::int64_t tensor_elements) {
    ++tensors;
    elements += tensor_elements;
  }

  std::int64_t tensors = 0;
  std::int64_t elements = 0;
};

struct Survey {
  Survey();

  // Its memory does not grow with the tensor. `done` is told of each run of bytes that is finished
  // with, and of none after a mere scan: either is a moment to give the file's pages back.
  using Done = std::function<void(std::size_t bytes)>;
  Status Add(const StoredTensor& tensor, const Context& context, const Done& done);

  std::vector<Row> lossy;
  Row hans;

  Count floats;                              // float32, float16 and bfloat16
  std::map<DType, std::int64_t> per_type;    // of those tensors
  std::int64_t other_tensors = 0;            // of any other type
  std::map<std::string, Count> not_weights;  // floats that the lossy formats leave out, by cause
};

std::string Table(const Survey& survey);

}  // namespace lowbit::cli

#endif  // LOWBIT_CLI_REPORT_SURVEY_H_
