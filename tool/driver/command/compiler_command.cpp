#include "tool/driver/command/compiler_command.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"

namespace heapwarden::driver {

llvm::StringRef Argument::library() const {
  if (role != Role::LinkerInput)
    return "";
  llvm::StringRef file = value;
  if (name == "-l" && !file.consume_front(":"))
    return file;
  file = llvm::sys::path::filename(file);
  const bool isLibrary = file.ends_with(".a") || file.contains(".so");
  return isLibrary && file.consume_front("lib") ? file.split('.').first : "";
}

const Argument *CompilerCommand::last(std::initializer_list<llvm::StringRef> names) const {
  for (const Argument &argument : llvm::reverse(arguments))
    if (llvm::is_contained(names, argument.name))
      return &argument;
  return nullptr;
}

bool CompilerCommand::has(Role role) const {
  return llvm::any_of(arguments, [&](const Argument &argument) { return argument.role == role; });
}

bool CompilerCommand::compiles() const {
  return llvm::any_of(arguments, std::mem_fn(&Argument::isCompiled));
}

bool CompilerCommand::measuresCoverage() const {
  const auto isOn = [&](llvm::StringRef on, llvm::StringRef off) {
    const Argument *option = last({on, off});
    return option && option->name == on;
  };
  return last({"-coverage", "--coverage"}) || isOn("-ftest-coverage", "-fno-test-coverage") ||
         isOn("-fcoverage-mapping", "-fno-coverage-mapping");
}

std::string CompilerCommand::subject() const {
  const auto input = llvm::find_if(arguments, std::mem_fn(&Argument::isCompiled));
  return input == arguments.end() ? output() : input->value;
}

std::vector<const Argument *> CompilerCommand::sources() const {
  std::vector<const Argument *> found;
  for (const Argument &argument : arguments)
    if (argument.isSource())
      found.push_back(&argument);
  return found;
}

std::string CompilerCommand::output() const {
  if (const Argument *named = last({"-o"}))
    return named->value;
  const auto input = llvm::find_if(arguments, std::mem_fn(&Argument::isCompiled));
  if (stage == Stage::Link || input == arguments.end())
    return "a.out";
  if (last({"--precompile"}))
    return llvm::sys::path::stem(input->value).str() + ".pcm";
  const bool assembly = stage == Stage::Assembly;
  const char *native = assembly ? ".s" : ".o";
  const char *bitcode = assembly ? ".ll" : ".bc";
  return llvm::sys::path::stem(input->value).str() + (last({"-emit-llvm"}) ? bitcode : native);
}

Words CompilerCommand::without(std::initializer_list<Role> roles) const {
  Words words;
  for (const Argument &argument : arguments)
    if (!llvm::is_contained(roles, argument.role))
      append(words, argument.words);
  return words;
}

llvm::Expected<Words> expandResponseFiles(const Words &words) {
  llvm::SmallVector<const char *> expanded;
  for (const std::string &word : words)
    expanded.push_back(word.c_str());
  llvm::BumpPtrAllocator storage;
  llvm::cl::ExpansionContext context(storage, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.expandResponseFiles(expanded))
    return error;
  return Words(expanded.begin(), expanded.end());
}

std::vector<CompilerCommand> splitByOutput(const CompilerCommand &command) {
  const bool outputPerInput = command.stage == Stage::Assembly || command.stage == Stage::Object;
  if (!outputPerInput || command.has(Role::Output) || !command.compiles())
    return {command};
  std::vector<CompilerCommand> parts;
  for (const Argument &input : command.arguments) {
    if (!input.isCompiled())
      continue;
    CompilerCommand &part = parts.emplace_back();
    part.stage = command.stage;
    for (const Argument &argument : command.arguments)
      if (&argument == &input || (!argument.isCompiled() && argument.role != Role::Language)) {
        if (&argument == &input && input.forcedLanguage != "none")
          part.arguments.push_back({.role = Role::Language, .words = {"-x", input.forcedLanguage}});
        part.arguments.push_back(argument);
      }
  }
  return parts;
}

} // namespace heapwarden::driver
