#include "kernelfarm/protocol/dashboard.hpp"

#include "kernelfarm/protocol/json_codec.hpp"

namespace kernelfarm {

KF_JSON_MESSAGE(protocol::Session);
KF_JSON_MESSAGE(protocol::TrackList);

}  // namespace kernelfarm
