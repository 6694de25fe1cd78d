#include "kernelfarm/git/credential.hpp"

#include "kernelfarm/base/line_ends.hpp"
#include "kernelfarm/base/text.hpp"

namespace kernelfarm::git {

Result<Credential> parse_credential(std::string_view repository,
                                    const std::optional<std::string>& secret) {
  Credential credential{.server = parse_url(repository)};
  if (!secret) return credential;
  const std::string_view text = trim(*secret);

  if (text.starts_with("-----BEGIN ")) {
    // OpenSSH refuses a key with carriage returns, or without its final newline.
    credential.ssh_key = replace_all(with_line_feeds(std::string(text)), "\r", "") + "\n";
    return credential;
  }
  if (text.find_first_of("\r\n") != std::string_view::npos) {
    return fail(ErrorCode::invalid_input, "the track's credential has more than one line")
        .with_hint("Its credential_file must hold `user:token`, a token or an SSH private key.");
  }
  if (const auto colon = text.find(':'); colon != std::string_view::npos) {
    credential.user = text.substr(0, colon);
    credential.password = text.substr(colon + 1);
  } else {
    // Forges know the account from the token, but HTTP still wants a name.
    credential.user = credential.server.user.empty() ? "x-access-token" : credential.server.user;
    credential.password = text;
  }
  return credential;
}

}  // namespace kernelfarm::git
