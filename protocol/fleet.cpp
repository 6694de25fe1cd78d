#include "kernelfarm/protocol/fleet.hpp"

#include "kernelfarm/protocol/json_codec.hpp"

namespace kernelfarm {

KF_JSON_MESSAGE(protocol::InstallReport);
KF_JSON_MESSAGE(protocol::Push);
KF_JSON_MESSAGE(protocol::PushRequest);
KF_JSON_MESSAGE(protocol::SdkList);

}  // namespace kernelfarm
