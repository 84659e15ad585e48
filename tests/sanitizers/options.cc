// The tests start programs with an empty environment, and some of those have no standard error. So the
// options are compiled in, and every report goes to a file, which scripts/sanitize looks for.

// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the sanitizers choose these names.
extern "C" {

// SentencePiece is loaded with deep binding, so its `new` looks like a malloc that is then deleted.
const char* __asan_default_options() {
  return "log_path=" REMORA_REPORTS "/address:handle_abort=1:alloc_dealloc_mismatch=0";
}

const char* __ubsan_default_options() { return "log_path=" REMORA_REPORTS "/undefined:print_stacktrace=1"; }

const char* __tsan_default_options() { return "log_path=" REMORA_REPORTS "/thread"; }

// These are not instrumented, so only some of their own synchronisation shows.
const char* __tsan_default_suppressions() {
  return "called_from_lib:libsqlite3.so\ncalled_from_lib:libabsl_synchronization.so\n";
}
}
// NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage)
