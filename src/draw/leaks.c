/* Fontconfig links its patterns by offsets, which LeakSanitizer cannot follow. These hooks must be in the binary. */
#ifdef __SANITIZE_ADDRESS__
const char *__lsan_default_suppressions(void) { return "leak:libfontconfig\n"; }
const char *__lsan_default_options(void) { return "print_suppressions=0"; }
#endif
