#include "migration_marks.hpp"

#include <system_error>

#include "kernelfarm/base/log.hpp"

namespace kernelfarm::coordinator {
namespace {

fs::path mark_of(const fs::path& data_folder, std::string_view flag) {
  return data_folder / fmt::format("migrated-{}", flag);
}

void warn_if_marked(const fs::path& data_folder, std::string_view flag) {
  const fs::path mark = mark_of(data_folder, flag);
  std::error_code ignored;
  if (!fs::exists(mark, ignored)) return;
  log::warning(
      "this farm was migrated to a --{}, and without that flag this coordinator serves an old "
      "copy; to go back to that copy for good, remove {}",
      flag, mark.string());
}

}  // namespace

Result<> mark_as_migrated(const fs::path& data_folder, std::string_view flag) {
  return platform::write_file(mark_of(data_folder, flag), "");
}

void warn_if_migrated(const Options& options) {
  if (options.database.empty()) warn_if_marked(options.data_folder, database_flag);
  if (options.blob_store.empty()) warn_if_marked(options.data_folder, blob_store_flag);
}

}  // namespace kernelfarm::coordinator
