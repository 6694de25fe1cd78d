#include "kernelfarm/base/bytes.hpp"

namespace kernelfarm {

Result<> pump(const ByteSource& source, const ByteSink& sink) {
  while (true) {
    KF_LET(const std::string_view piece, source());
    if (piece.empty()) return {};
    KF_TRY(sink(piece));
  }
}

}  // namespace kernelfarm
