// Reports on disk: reading one back, and writing the outputs that were asked for.
#pragma once

#include "tool/gate/arguments.h"
#include "tool/report/finding.h"

namespace heapwarden {

/// Reads a report, with its paths placed in the checkout at hand: under `--root`, or where the
/// current folder leads to its files, or where it was made, or else under `fallbackRoot`.
llvm::Expected<Report> loadReport(llvm::StringRef path, const Arguments &arguments,
                                  llvm::StringRef fallbackRoot = "");

/// `--root`, the current checkout, the sources' checkout, or the folder that holds them all.
std::string rootOf(const Report &report, const Arguments &arguments);

/// Fails early on outputs that cannot be written.
llvm::Error checkOutputs(const Arguments &arguments);

/// Writes the outputs and the text, and returns the verdict.
int deliver(const Report &report, const Arguments &arguments);

} // namespace heapwarden
