#include <map>
#include <string>
#include <utility>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/protocol/names.hpp"

#include "schema.hpp"
#include "sections.hpp"

namespace kernelfarm::config {
namespace {

Result<std::string> read_archive_url(const Node& node) {
  KF_LET(std::string text, read_text(node));
  if (!contains(text, "://")) return read_path(node);
  const std::string scheme = to_lower(text.substr(0, text.find("://")));
  KF_TRY(at(node, one_of("URL scheme", {"http", "https", "file"})(scheme)));
  return text.replace(0, scheme.size(), scheme);
}

Result<std::string> read_sha256(const Node& node) {
  KF_LET(const std::string text, read_text(node));
  std::string digest = to_lower(trim(text));
  if (is_sha256(digest)) return digest;
  return node.blame(fail(ErrorCode::invalid_input, "`{:.100}` is not a SHA-256 digest", text)
                        .with_hint("Give the 64 hex digits that `sha256sum` prints."));
}

Result<protocol::Archive> read_archive(const Node& map) {
  protocol::Archive archive;
  const std::vector<Key> keys = {
      required(key("url", archive.url, read_archive_url)),
      required(key("sha256", archive.sha256, read_sha256)),
  };
  KF_TRY(read_keys(map, keys));
  std::string_view name = archive.url;
  if (!is_given_as_path(archive)) name = name.substr(0, name.find_first_of("?#"));
  archive.file_name = name.substr(name.find_last_of("/\\") + 1);
  return archive;
}

Result<> check_link_target(std::string_view target) {
  if (!target.empty()) return {};
  return fail(ErrorCode::invalid_input, "the link's target is empty")
      .with_hint("Give it as for `ln -s`: relative to the link's folder.");
}

Result<protocol::Variables> read_links(const Node& map) {
  KF_TRY(expect(map, Node::Kind::map));
  protocol::Variables links;
  for (const Node& entry : map.children) {
    KF_TRY(at(entry, protocol::check_relative_path("link", entry.key)));
    KF_LET(links[entry.key], text_that(check_link_target)(entry));
  }
  return links;
}

Result<> check_source_of(const protocol::Sdk& sdk) {
  if (sdk.archives.empty() != sdk.path.has_value()) {
    return fail(ErrorCode::invalid_input, "{} {} needs either `archives` or `path`", sdk.name,
                sdk.version)
        .with_hint("Give `archives` to have it unpacked, or `path` if workers already have it.");
  }
  if (sdk.path && (!sdk.links.empty() || sdk.root != ".")) {
    return fail(ErrorCode::invalid_input, "{} {} has `path`, so it cannot have `links` or `root`",
                sdk.name, sdk.version)
        .with_hint("Let `path` name the SDK's root. It is used in place, and never changed.");
  }
  return {};
}

Result<protocol::Sdk> read_sdk(const Node& map) {
  protocol::Sdk sdk;
  const std::vector<Key> keys = {
      required(key("name", sdk.name, text_that(name_for("SDK name")))),
      required(key("version", sdk.version, text_that(name_for("SDK version")))),
      required(key("platform", sdk.platform, text_that(protocol::check_platform))),
      key("archives", sdk.archives, list_of<protocol::Archive>(read_archive)),
      key("path", sdk.path, read_path),
      key("root", sdk.root, text_that(relative_path_for("SDK root"))),
      key("links", sdk.links, read_links),
      key("env", sdk.env, variables_of(placeholders_among({"{root}"}))),
      key("cmake", sdk.cmake, variables_of(placeholders_among({"{root}"}))),
  };
  KF_TRY(read_keys(map, keys));
  KF_TRY(at(map, check_source_of(sdk)));
  return sdk;
}

}  // namespace

Result<std::vector<protocol::Sdk>> read_sdks(const Node& list) {
  KF_TRY(expect(list, Node::Kind::list));
  std::vector<protocol::Sdk> sdks;
  std::map<std::string, int> lines;
  for (const Node& item : list.children) {
    KF_LET(protocol::Sdk sdk, read_sdk(item));
    const std::string label = fmt::format("{} {} for {}", sdk.name, sdk.version, sdk.platform);
    const auto [first, is_new] = lines.emplace(to_lower(label), item.line);
    if (!is_new) {
      return item.blame(
          fail(ErrorCode::invalid_input, "{} is given twice", label)
              .with_hint(fmt::format("Keep this or the one on line {}.", first->second)));
    }
    sdks.push_back(std::move(sdk));
  }
  return sdks;
}

bool is_given_as_path(const protocol::Archive& archive) {
  return !archive.url.empty() && !contains(archive.url, "://");
}

}  // namespace kernelfarm::config
