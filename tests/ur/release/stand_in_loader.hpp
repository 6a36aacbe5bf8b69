#pragma once

#include <ur_api.h>

namespace capstan::ur_test {

/// How the stand-in's functions differ from those of the installed loader.
enum class Difference { none, one_fewer, one_more, one_replaced };

/// Asks the adapter for a table, from a library that passes for a loader of another release.
ur_result_t ask_as_loader(Difference difference, const char* getter, ur_api_version_t version, void* table);

}  // namespace capstan::ur_test
