// What the machine under a test offers.
#pragma once

#include <string>
#include <vector>

#include "src/configs/cpu.h"

namespace kernsmith::testing {

// The detected CPU; or, with KERNSMITH_TEST_ASSUME_ISAS set, one with every ISA of this build,
// for emulators that run more than they admit to.
Cpu TestCpu();

// Each ISA of TestCpu, scalar first. Use with TestCpu().CappedAt(isa).
std::vector<Isa> TestIsas();

// The path of a file in the test data folder, KERNSMITH_TEST_DATA. If there is no such folder it
// marks the test as skipped (as failed, with CI=true) and returns "": the test should return.
std::string TestDataPath(const std::string& relative);

// Prints the command that runs only the current test.
void PrintRerunCommand();

}  // namespace kernsmith::testing
