// `heapwarden rewrite`: shows what the compiler gets in place of a source.
#include "tool/cli/commands.h"
#include "tool/driver/command/invocation.h"
#include "tool/driver/plan/steps.h"
#include "tool/driver/process/messages.h"
#include "tool/driver/process/process.h"
#include "tool/rewrite/rewriter.h"

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace heapwarden::cli {
namespace {

using namespace driver;
using llvm::StringRef;

struct Request {
  std::string file;
  std::string buildFolder;
  Words flags;
  bool parsesWhole = false;
  bool bounds = false;
};

llvm::Expected<Request> parseRequest(llvm::ArrayRef<const char *> args) {
  Request request;
  for (; !args.empty(); args = args.drop_front()) {
    const StringRef word = args.front();
    if (word == "--") {
      request.flags.assign(args.begin() + 1, args.end());
      break;
    }
    if (word == "--bounds") {
      request.bounds = true;
    } else if (word == "--whole-parse") {
      request.parsesWhole = true;
    } else if (word == "-p" && args.size() > 1) {
      args = args.drop_front();
      request.buildFolder = args.front();
    } else if (word.starts_with("-") || !request.file.empty()) {
      return llvm::createStringError("rewrite: unexpected '" + word + "'; see 'heapwarden --help'");
    } else {
      request.file = word;
    }
  }
  if (request.file.empty())
    return llvm::createStringError("rewrite: expected a source file");
  return request;
}

/// The file's command in compile_commands.json. Changes to the folder that it runs in.
llvm::Expected<Words> commandFromDatabase(const Request &request) {
  const std::string path = request.buildFolder + "/compile_commands.json";
  std::string problem;
  const auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      path, problem, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database)
    return llvm::createStringError(path + ": " + problem);
  llvm::SmallString<128> file;
  if (const std::error_code error = llvm::sys::fs::real_path(request.file, file))
    return llvm::createFileError(request.file, error);
  const auto commands = database->getCompileCommands(file);
  if (commands.empty() || commands.front().CommandLine.empty())
    return llvm::createStringError(path + " has no command for " + request.file);
  if (const std::error_code error = llvm::sys::fs::set_current_path(commands.front().Directory))
    return llvm::createFileError(commands.front().Directory, error);
  Words words = commands.front().CommandLine;
  append(words, request.flags);
  return words;
}

Words defaultCommand(const Request &request) {
  const bool isC = llvm::sys::path::extension(request.file) == ".c";
  Words words{isC ? "cc" : "c++", "-c"};
  append(words, request.flags);
  words.push_back(request.file);
  return words;
}

llvm::Expected<int> printRewritten(llvm::ArrayRef<const char *> args) {
  llvm::Expected<Request> request = parseRequest(args);
  if (!request)
    return request.takeError();
  llvm::Expected<Words> line =
      request->buildFolder.empty() ? defaultCommand(*request) : commandFromDatabase(*request);
  if (!line)
    return line.takeError();
  llvm::Expected<Invocation> invocation = parseInvocation(*line);
  if (!invocation)
    return invocation.takeError();
  llvm::Expected<Words> words = expandResponseFiles(invocation->words);
  if (!words)
    return words.takeError();

  const Compiler compiler = identifyCompiler(invocation->program);
  CompilerCommand command = parseCompilerCommand(*words, compiler.isCxxDriver);
  // Looking at a file must not touch the build's depfiles.
  llvm::erase_if(command.arguments,
                 [](const Argument &argument) { return argument.role == Role::Depfile; });
  if (!command.has(Role::Source))
    return llvm::createStringError(request->file + " is not a C or C++ source file");
  const Argument &source = *command.sources().front();
  const Steps steps(compiler, command, request->bounds ? Mode::Bounds : invocation->options.mode);
  const Outcome text = runProcess(steps.preprocess(source), {.captureOutput = true});
  if (text.status != 0)
    return text.status;
  rewrite::Request rewriting = steps.rewriteRequest(source, text.output);
  rewriting.parsesWhole = request->parsesWhole;
  llvm::Expected<rewrite::Result> result = rewrite::insertHooks(rewriting);
  if (!result)
    return result.takeError();
  for (const std::string &message :
       llvm::concat<std::string>(result->parseErrors, result->shortfalls))
    say("note: " + message);
  llvm::outs() << rewrite::userPart(result->text.empty() ? text.output : result->text);
  return 0;
}

} // namespace

int rewriteCommand(llvm::ArrayRef<const char *> args) {
  if (args.size() == 1 && StringRef(args.front()) == "--help")
    return helpCommand({});
  llvm::Expected<int> status = printRewritten(args);
  return status ? *status : fail(toString(status.takeError()));
}

} // namespace heapwarden::cli
