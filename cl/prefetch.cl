// OpenCL's own prefetch() does nothing on PoCL. These macros are only defined by compilers that
// go straight to machine code.
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define PREFETCH(address)
#endif
