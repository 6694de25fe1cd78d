#pragma once

#include <sstream>
#include <string>
#include <string_view>

#include "kernelfarm/diagnose/diagnoser.hpp"

#include "support/support.hpp"

namespace kernelfarm::diagnose {

inline protocol::Summary summary_of(std::string_view log, const Context& context = {}) {
  Diagnoser diagnoser(context);
  diagnoser.feed(log);
  return diagnoser.summary();
}

/// The entry for an edge `k.o` whose command failed with this output.
inline protocol::Failure failure_of(const std::string& output, const std::string& command = "cc",
                                    const Context& context = {}) {
  const std::string log = "[1/2] Building\nFAILED: k.o \n" + command + "\n" + output + "\n";
  return summary_of(log, context).errors.at(0);
}

/// Every field, for comparing two summaries.
inline std::string text_of(const protocol::Summary& summary) {
  std::ostringstream out;
  for (const protocol::Failure& error : summary.errors) {
    out << name_of(error.category) << '|' << error.target.value_or("-") << '|'
        << error.gpu_arch.value_or("-") << '|' << error.file.value_or("-") << '|'
        << error.line.value_or(-1) << '|' << error.log_line.value_or(-1) << '|' << error.message
        << '|' << error.hint.value_or("-") << '\n';
  }
  return out.str();
}

}  // namespace kernelfarm::diagnose
