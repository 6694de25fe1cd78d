#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernelfarm/protocol/fleet.hpp"

#include "sql.hpp"

/// A version is released in an environment for as long as a push of it there stands.
namespace kernelfarm::store {

/// `configured` is the configuration's SDKs. Fails as `not_found` for an unknown version, or if no
/// worker matches. The caller wakes the push's workers once the transaction is committed.
Result<protocol::Push> create_push(Transaction& sql, const protocol::PushRequest& request,
                                   const std::vector<protocol::Sdk>& configured);
Result<protocol::Push> read_push(Transaction& sql, std::int64_t id);
/// Every push that was not withdrawn, oldest first.
Result<std::vector<protocol::Push>> standing_pushes(Transaction& sql);

/// Whether a push has released it. The configuration's SDKs need none.
Result<bool> is_released(Transaction& sql, const protocol::SdkVersion& sdk,
                         const std::string& service_env_id);
/// Ends its part in the release, and its install orders. Other pushes of the version stand.
Result<> withdraw_push(Transaction& sql, std::int64_t id);

}  // namespace kernelfarm::store
