#include "kernelfarm/protocol/pools.hpp"

#include "kernelfarm/protocol/json_codec.hpp"

namespace kernelfarm {

KF_JSON_MESSAGE(protocol::PoolList);

}  // namespace kernelfarm
