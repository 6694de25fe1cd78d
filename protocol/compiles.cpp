#include "kernelfarm/protocol/help.hpp"
#include "kernelfarm/protocol/json_codec.hpp"
#include "kernelfarm/protocol/offering.hpp"

namespace kernelfarm {

KF_JSON_MESSAGE(protocol::CacheAnswer);
KF_JSON_MESSAGE(protocol::CacheEntry);
KF_JSON_MESSAGE(protocol::CacheQuery);
KF_JSON_MESSAGE(protocol::CompileOffer);
KF_JSON_MESSAGE(protocol::HelpReport);
KF_JSON_MESSAGE(protocol::OfferList);
KF_JSON_MESSAGE(protocol::Offering);
KF_JSON_MESSAGE(protocol::Withdrawal);

}  // namespace kernelfarm
