// What test frameworks call the functions that hold their tests.
#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <array>

namespace heapwarden {

inline constexpr llvm::StringLiteral googleTestBody = "TestBody";

/// Catch2 and doctest give a number to each test's function, or to its class.
inline bool isNumberedTest(llvm::StringRef name) {
  return llvm::any_of(std::array{"CATCH2_INTERNAL_T", "C_A_T_C_H_T_E_", "DOCTEST_ANON_"},
                      [&](llvm::StringRef mark) { return name.contains(mark); });
}

} // namespace heapwarden
