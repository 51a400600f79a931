#include "tool/rewrite/parse/front_end.h"

#include "clang/Frontend/FrontendAction.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace heapwarden::rewrite {
namespace {

std::vector<std::string> commandLine(const Dialect &dialect, StringRef input) {
  const LangStandard &standard = LangStandard::getLangStandardForKind(dialect.standard);
  std::vector<std::string> command{"heapwarden",
                                   "-cc1",
                                   "-triple=x86_64-pc-linux-gnu",
                                   "-fsyntax-only",
                                   "-Wno-everything",
                                   "-undef",
                                   "-nostdsysteminc",
                                   "-nobuiltininc",
                                   "-I/",
                                   "-fno-caret-diagnostics",
                                   "-fno-spell-checking",
                                   "-fbracket-depth",
                                   "4096",
                                   std::string("-std=") + standard.getName()};
  if (dialect.isCxx)
    command.insert(command.end(), {"-fcxx-exceptions", "-fexceptions", "-fno-access-control"});
  llvm::append_range(command, dialect.parseFlags);
  command.insert(command.end(), {"-x", dialect.isCxx ? "c++" : "c", input.str()});
  return command;
}

} // namespace

void runFrontEnd(std::unique_ptr<FrontendAction> action, const Dialect &dialect,
                 ArrayRef<MemoryFile> files, DiagnosticConsumer &diagnostics) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const MemoryFile &file : files)
    memory->addFile(file.path, 0, llvm::MemoryBuffer::getMemBuffer(file.text));
  auto manager = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), memory);
  tooling::ToolInvocation invocation(commandLine(dialect, files.front().path), std::move(action),
                                     manager.get());
  invocation.setDiagnosticConsumer(&diagnostics);
  invocation.run();
}

} // namespace heapwarden::rewrite
