#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/base/text.hpp"

#include "schema.hpp"
#include "sections.hpp"

namespace kernelfarm::config {
namespace {

Result<ForgeKind> read_forge_kind(const Node& node) {
  KF_LET(const std::string kind, text_that(one_of("kind", {"gitea", "github"}))(node));
  return kind == "gitea" ? ForgeKind::gitea : ForgeKind::github;
}

Result<> check_comment_phrase(std::string_view phrase) {
  if (!phrase.empty() && trim(phrase) == phrase && !contains(phrase, "\n")) return {};
  return fail(ErrorCode::invalid_input, "`comment_phrase` must be one line, with no space around");
}

Result<Hook> read_hook(const Node& map, const std::vector<std::string>& track_ids) {
  Hook hook;
  const std::vector<Key> keys = {
      required(key("kind", hook.kind, read_forge_kind)),
      required(key("secret_file", hook.secret_file, read_path)),
      required(key("track", hook.track_id, text_that(one_of("track", track_ids)))),
      key("service_env_id", hook.service_env_id, text_that(name_for("service environment"))),
      key("repository", hook.repository, text_that(any_text())),
      key("allowed_users", hook.allowed_users, list_of(text_that(any_text()))),
      key("comment_phrase", hook.comment_phrase, text_that(check_comment_phrase)),
      key("api_url", hook.api_url, read_web_address),
      key("token_file", hook.token_file, read_path),
      key("public_url", hook.public_url, read_web_address),
  };
  KF_TRY(read_keys(map, keys));
  if (hook.api_url.has_value() == hook.token_file.empty()) {
    return map.blame(fail(ErrorCode::invalid_input, "`api_url` and `token_file` need each other")
                         .with_hint("Give both to send commit statuses, or neither."));
  }
  return hook;
}

}  // namespace

Result<std::map<std::string, Hook>> read_hooks(const Node& map, const Node* tracks) {
  KF_TRY(expect(map, Node::Kind::map));
  std::vector<std::string> track_ids;
  if (tracks != nullptr) {
    track_ids.resize(tracks->children.size());
    std::ranges::transform(tracks->children, track_ids.begin(), &Node::key);
  }
  std::map<std::string, Hook> hooks;
  for (const Node& entry : map.children) {
    KF_TRY(at(entry, name_for("hook")(entry.key)));
    KF_LET(hooks[entry.key], read_hook(entry, track_ids));
  }
  return hooks;
}

}  // namespace kernelfarm::config
