#pragma once

/// Marks what the shared library exports.
#define CAPSTAN_API __attribute__((visibility("default")))
