#pragma once

#include "command.hpp"

namespace kernelfarm::cli {

/// `kernelfarm` itself, with every command below it.
Command program();

// Each is in the file of its name.
Command completion_command();
Command coordinator_command();
Command diagnose_command();
Command job_artifacts_command();
Command job_cancel_command();
Command job_list_command();
Command job_log_command();
Command job_retry_command();
Command job_show_command();
Command run_command();
Command sdk_install_command();
Command submit_command();
Command worker_command();
Command workers_list_command();

}  // namespace kernelfarm::cli
