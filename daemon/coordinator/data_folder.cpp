#include "data_folder.hpp"

#include <string>
#include <system_error>
#include <utility>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/log.hpp"
#include "kernelfarm/platform/folder.hpp"

#include "blob_store.hpp"

namespace kernelfarm::coordinator {
namespace {

constexpr std::size_t token_bytes = 32;

/// The file is written before the database hears of it, so a crash between the two is mended by
/// the next start, and never leaves a token that nobody has.
Result<> provide_token(store::Store& store, const fs::path& folder, const std::string& name,
                       store::Scope scope) {
  const fs::path file = folder / (name + ".token");
  Result<std::string> secret = platform::read_secret(file);
  if (secret.failed_with(ErrorCode::not_found)) {
    secret = random_hex(token_bytes);
    KF_TRY(platform::write_file(file, *secret + "\n", platform::Access::owner_only));
    log::info("wrote {}", file.string());
  }
  if (!secret) return secret.error().with_hint("Remove the file, and a new token is written.");
  KF_TRY(store.add_token(*secret, {.name = name, .scopes = {scope}}));
  if (const auto token = store.authenticate(*secret); !token) {
    log::warning("{}: {}; remove the file and restart for a new one", file.string(),
                 token.error().message);
  }
  return {};
}

Result<store::Store> open_database(const Options& options) {
  const fs::path& folder = options.data_folder;
  const bool is_marked = is_postgresql_farm(folder);
  if (is_marked && options.database.empty()) {
    return fail(ErrorCode::invalid_input, "the farm of {} is in PostgreSQL", folder.string())
        .with_hint(fmt::format("Pass --database. To use SQLite here instead, remove {}.",
                               (folder / postgresql_mark_name).string()));
  }
  KF_LET(auto store,
         store::Store::open(
             {.file = folder / database_name, .url = options.database, .lease = options.lease}));
  if (store.is_shared() && !is_marked) {
    KF_TRY(platform::write_file(folder / postgresql_mark_name, "", platform::Access::owner_only));
  }
  return store;
}

}  // namespace

bool is_postgresql_farm(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / postgresql_mark_name, ignored);
}

Result<api::Storage> open_storage(const Options& options) {
  const fs::path& folder = options.data_folder;
  KF_LET(auto store, open_database(options));
  KF_LET(auto objects, open_blob_store(options, store));
  const auto open_content = [&](std::string_view name) -> Result<blob::ContentStore> {
    if (objects) return content_in(objects, name);
    return blob::ContentStore::open(folder / name);
  };
  KF_LET(auto artifacts, open_content(artifacts_folder_name));
  KF_LET(auto logs, blob::LogStore::open(folder / logs_folder_name));
  KF_LET(auto sdk_archives, open_content(sdk_archives_folder_name));
  KF_LET(auto packs, open_content(cache_folder_name));
  KF_TRY(platform::sync_folder(folder));
  KF_TRY(provide_token(store, folder, "admin", store::Scope::admin));
  KF_TRY(provide_token(store, folder, "enrol", store::Scope::enrol));
  return api::Storage{.store = std::move(store),
                      .artifacts = std::move(artifacts),
                      .log_files = std::move(logs),
                      .sdk_archives = std::move(sdk_archives),
                      .packs = std::move(packs),
                      .objects = std::move(objects)};
}

}  // namespace kernelfarm::coordinator
