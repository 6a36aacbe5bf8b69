// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the sanitizers choose these
// names.

/// The loader's private operator delete frees strings that the program's operator new made.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "alloc_dealloc_mismatch=0";
}

/// Capstan is loaded at run time, so its thread-local storage is on the heap. Another thread may free that of
/// a finished one, under a lock of glibc's that ThreadSanitizer cannot see.
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_suppressions() {
  return "race:_dl_deallocate_tls\n";
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
