#include <cstddef>
#include <limits>

#include "kernelfarm/store/store.hpp"

#include "sql.hpp"

namespace kernelfarm::store {

Result<> Store::record(const protocol::AuditEntry& entry) {
  return database_->write([&](Transaction& sql) {
    return sql.run("INSERT INTO audit (made_at, who, action, subject, peer) VALUES (?, ?, ?, ?, ?)",
                   sql.now(), entry.who, entry.action, entry.subject, entry.peer);
  });
}

Result<protocol::AuditPage> Store::audit(std::optional<std::int64_t> before, std::size_t limit) {
  return database_->read([&](Transaction& sql) -> Result<protocol::AuditPage> {
    protocol::AuditPage page;
    KF_LET(page.entries, sql.all<protocol::AuditEntry>(
                             "SELECT id, made_at, who, action, subject, peer FROM audit "
                             "WHERE id < ? ORDER BY id DESC LIMIT ?",
                             before.value_or(std::numeric_limits<std::int64_t>::max()), limit + 1));
    if (page.entries.size() > limit) {
      page.entries.pop_back();
      page.next = std::to_string(page.entries.back().id);
    }
    return page;
  });
}

}  // namespace kernelfarm::store
