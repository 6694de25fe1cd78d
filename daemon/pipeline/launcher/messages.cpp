#include "kernelfarm/protocol/json_codec.hpp"

#include "frames.hpp"

namespace kernelfarm {

KF_JSON_MESSAGE(launcher::Hello);
KF_JSON_MESSAGE(launcher::Announcement);
KF_JSON_MESSAGE(launcher::Ran);
KF_JSON_MESSAGE(cache::Surroundings);
KF_JSON_MESSAGE(cache::Fingerprint);

}  // namespace kernelfarm
