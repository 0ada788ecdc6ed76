// What most tests include.
#pragma once

#include <gtest/gtest.h>

#include "library.h"
