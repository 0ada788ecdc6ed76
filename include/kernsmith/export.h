/* Marks what the shared library exports. Valid C and C++. */
#pragma once

#if defined(_WIN32) || defined(__wasm__)
#define KERNSMITH_API
#else
#define KERNSMITH_API __attribute__((visibility("default")))
#endif
