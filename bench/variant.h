// A call of an operator, apart from its number of rows, written as words:
//
//   blocksize=64   an attribute
//   bias=float16   an input and its type; `bias=none` leaves it out, `bias=x` takes the type of x
//   row=64x64      the dimensions of the first input after the leading one; 4096 by default
//   groups=8       how many groups of rows there are, for `group_index` and `group_list`
//   ragged=1000    replaces the last dimension
//   unaligned=1    every buffer starts that many bytes into a page
#ifndef LOWBIT_BENCH_VARIANT_H_
#define LOWBIT_BENCH_VARIANT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/operator_table.h"

namespace lowbit::bench {

struct Word {
  bool operator==(const Word&) const = default;

  std::string key;
  std::string value;
};
using Words = std::vector<Word>;

// Every combination of the alternatives in "x=float16|float32 axis=0|1".
std::vector<Words> Expand(std::string_view pattern);

class Variant {
 public:
  // `changes` override the words of the operator's headline call.
  Variant(const internal::Operator& op, Words headline, Words changes);

  const internal::Operator& op() const { return *op_; }

  // "cast/headline" or "cast/x=float16,dst_type=int8".
  std::string Name() const;
  bool IsHeadline() const { return changes_.empty(); }
  bool RepeatsHeadline() const;  // under another name
  Variant Headline() const { return {*op_, headline_, {}}; }
  bool IsRegular() const { return !Has("ragged") && !Has("unaligned"); }
  Variant Regular() const;

  bool Has(std::string_view key) const { return !Text(key).empty(); }
  std::string_view Text(std::string_view key) const;  // empty if it is left out
  std::int64_t Number(std::string_view key, std::int64_t otherwise) const;
  DType Type(std::string_view key) const;
  // The type that the size of the call is counted in.
  DType SourceType() const { return Type(headline_.front().key); }
  bool Mentions(DType type) const;

  Shape ShapeWith(std::int64_t rows) const;
  internal::NamedAttributes Attributes() const;

 private:
  const internal::Operator* op_;
  Words headline_;
  Words changes_;
};

}  // namespace lowbit::bench

#endif  // LOWBIT_BENCH_VARIANT_H_
