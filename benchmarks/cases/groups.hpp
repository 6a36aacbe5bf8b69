#pragma once

#include "cases/cases.hpp"

#include <vector>

// The groups that `make_cases` puts together.
namespace capstan::bench {

/// Launches, callbacks and reads.
void add_queue_cases(std::vector<Case>& cases, const Device& device, const CaseOptions& options);

void add_pool_cases(std::vector<Case>& cases, const Device& device, const CaseOptions& options);

/// Copies between devices and between contexts.
void add_peer_cases(std::vector<Case>& cases, const Device& device, const CaseOptions& options);

void add_trace_cases(std::vector<Case>& cases, const Device& device, const CaseOptions& options);

/// One SYCL program under Capstan's adapter and under DPC++'s own. Defined only in a build with DPC++.
void add_sycl_cases(std::vector<Case>& cases, const Device& device, const CaseOptions& options);

inline bool is_nvidia(const Device& device) { return device.properties().vendor_id == 0x10de; }

}  // namespace capstan::bench
