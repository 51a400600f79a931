// The edits that mend one release, from the syntax tree of its file. An error says why not.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/Support/Error.h"

namespace heapwarden::fix {

/// Whether the allocation may read `new char(n)`, where `new char[n]` was probably meant.
bool confusesBrackets(const report::Event &made);

/// Gives the `delete` or `free` of `release` the form that suits `made`.
llvm::Error changeRelease(report::Fix &fix, const report::Event &made,
                          const report::Event &release);

/// Turns a local `unique_ptr<T> name(new T[n])` into `unique_ptr<T[]>`.
llvm::Error changeUniquePointer(report::Fix &fix, const report::Event &made);

} // namespace heapwarden::fix
