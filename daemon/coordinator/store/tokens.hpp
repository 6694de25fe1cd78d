#pragma once

#include "kernelfarm/store/records.hpp"

#include "sql.hpp"

namespace kernelfarm::store {

Result<std::optional<Token>> find_token(Transaction& sql, const std::string& sha256);
/// Leaves a token that is already stored as it is.
Result<> insert_token(Transaction& sql, const std::string& sha256, const Token& token);
Result<> delete_token(Transaction& sql, const std::string& sha256);

}  // namespace kernelfarm::store
