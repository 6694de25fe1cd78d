#include "tokens.hpp"

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/store/store.hpp"

namespace kernelfarm::store {
namespace {

struct TokenRow {
  std::string name;
  std::string scopes;
};
BOOST_DESCRIBE_STRUCT(TokenRow, (), (name, scopes))

}  // namespace

bool Token::allows(Scope scope) const {
  const bool for_people = scope != Scope::enrol && scope != Scope::work;
  return scopes.contains(scope) || (for_people && scopes.contains(Scope::admin));
}

Result<std::optional<Token>> find_token(Transaction& sql, const std::string& sha256) {
  KF_LET(const auto row,
         sql.first<TokenRow>("SELECT name, scopes FROM tokens WHERE sha256 = ?", sha256));
  if (!row) return std::nullopt;
  Token token{.name = row->name};
  for (const std::string& name : split(row->scopes, ',')) {
    if (const auto scope = enum_named<Scope>(name)) token.scopes.insert(*scope);
  }
  return token;
}

Result<> insert_token(Transaction& sql, const std::string& sha256, const Token& token) {
  std::vector<std::string> scopes;
  scopes.reserve(token.scopes.size());
  for (const Scope scope : token.scopes) {
    scopes.emplace_back(name_of(scope));
  }
  return sql.run(
      "INSERT INTO tokens (sha256, name, scopes, created_at) VALUES (?, ?, ?, ?) "
      "ON CONFLICT DO NOTHING",
      sha256, token.name, join(scopes, ","), sql.now());
}

Result<> delete_token(Transaction& sql, const std::string& sha256) {
  return sql.run("DELETE FROM tokens WHERE sha256 = ?", sha256);
}

Result<> Store::add_token(const std::string& secret, const Token& token) {
  const std::string digest = sha256(secret);
  return database_->write([&](Transaction& sql) { return insert_token(sql, digest, token); });
}

Result<Token> Store::authenticate(const std::string& secret) {
  const std::string digest = sha256(secret);
  KF_LET(auto token, database_->read([&](Transaction& sql) { return find_token(sql, digest); }));
  if (!token) {
    return fail(ErrorCode::unauthorized, "this farm does not know the token")
        .with_hint(
            "Its first tokens are admin.token and enrol.token, in the coordinator's data "
            "folder.");
  }
  return *std::move(token);
}

}  // namespace kernelfarm::store
