#include "kernelfarm/protocol/kernel_report.hpp"

#include "kernelfarm/protocol/json_codec.hpp"

namespace kernelfarm {

KF_JSON_MESSAGE(protocol::KernelReport);

}  // namespace kernelfarm
