/* The release. Valid C and C++. Packaging reads the number from here. */
#pragma once

#define KERNSMITH_VERSION "0.1.0"
