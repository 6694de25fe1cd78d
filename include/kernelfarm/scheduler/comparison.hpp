#pragma once

#include <optional>

#include "kernelfarm/protocol/kernel_report.hpp"

/// A job beside an earlier build of its track's branch.
namespace kernelfarm::scheduler {

/// Without a baseline nothing counts as changed. Only a job that succeeded has removed a kernel.
protocol::KernelReport compare_kernels(const protocol::Job& job,
                                       const std::optional<protocol::Job>& baseline);

/// A failure is alike if the branch build had each of its causes, on whatever line or machine.
protocol::BranchComparison compare_failures(const protocol::Summary& failure,
                                            const protocol::Job& branch_build);

}  // namespace kernelfarm::scheduler
