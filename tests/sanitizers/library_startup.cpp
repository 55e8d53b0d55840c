// GLib allocates a table of quarks as it is loaded, and abandons it on purpose when it grows.
// Without frame pointers in GLib, a suppression could only name g_malloc, and would hide every
// leak of a GObject. So what is allocated before the program's own code starts is exempt instead.

#include <sanitizer/lsan_interface.h>

namespace {

[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = __lsan_disable;

[[gnu::constructor]] void after_libraries() { __lsan_enable(); }

}  // namespace
