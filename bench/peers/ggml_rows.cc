// ggml's SwiGLU and Q8_0 row by row, without a Python call for each row.
#include <cstdint>
#include <vector>

extern "C" {

// ggml exports these, but installs no header for them.
void ggml_vec_swiglu_f32(int n, float* y, const float* gate, const float* up);
void quantize_row_q8_0(const float* x, void* y, std::int64_t n);

// `x` has 2 * `columns` values a row, with the gate in the first half.
void SwigluToQ8(const float* x, std::uint8_t* y, std::int64_t rows, int columns) {
  const int row_bytes = columns / 32 * 34;  // a block is a float16 scale and 32 codes
  std::vector<float> activated(columns);
  for (std::int64_t row = 0; row < rows; ++row, x += 2 * columns, y += row_bytes) {
    ggml_vec_swiglu_f32(columns, activated.data(), x, x + columns);
    quantize_row_q8_0(activated.data(), y, columns);
  }
}

}  // extern "C"
