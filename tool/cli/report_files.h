// Reports on disk: reading one back, and writing the outputs that were asked for.
#pragma once

#include "tool/cli/arguments.h"
#include "tool/gate/filters.h"
#include "tool/report/model/finding.h"

namespace heapwarden::cli {

/// Reads a report, with its paths placed in the checkout at hand: under `--root`, or where the
/// current folder leads to its files, or where it was made, or else under `fallbackRoot`.
llvm::Expected<report::Report> loadReport(llvm::StringRef path, const Arguments &arguments,
                                          llvm::StringRef fallbackRoot = "");

/// `--root`, the current checkout, the sources' checkout, or the folder that holds them all.
std::string rootOf(const report::Report &report, const Arguments &arguments);

/// Loads the filters, and fails early on outputs that cannot be written.
llvm::Error prepare(const Arguments &arguments, gate::Filters &filters);

/// Writes the outputs and the text, and returns the verdict.
int deliver(report::Report &report, const Arguments &arguments);

} // namespace heapwarden::cli
