#pragma once

#include "kernelfarm/base/log.hpp"

namespace kernelfarm::log {

/// As `to_standard_error`, in the form that systemd's journal reads: a priority, and no time.
void to_journal(Level threshold);

}  // namespace kernelfarm::log
