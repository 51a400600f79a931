#include "commands.h"
#include "tool/driver/command/invocation.h"

#include <gtest/gtest.h>
#include <random>

namespace heapwarden::driver {
namespace {

TEST(CommandParser, FindsTheStage) {
  const std::pair<const char *, Stage> cases[] = {{"a.c", Stage::Link},
                                                  {"a.o -lm", Stage::Link},
                                                  {"-c a.c", Stage::Object},
                                                  {"-S -c a.c", Stage::Assembly},
                                                  {"-c -E a.c", Stage::Preprocess},
                                                  {"-MM a.c", Stage::Preprocess},
                                                  {"-MD -c a.c", Stage::Object},
                                                  {"-fsyntax-only a.c", Stage::Syntax},
                                                  {"a.h", Stage::Object},
                                                  {"--precompile a.cppm", Stage::Object},
                                                  {"-dumpversion", Stage::Query},
                                                  {"-### a.c", Stage::Query},
                                                  {"-c a.c -o", Stage::Query},
                                                  {"-Wl,a.o -o a", Stage::Link}};
  for (const auto &[line, stage] : cases)
    EXPECT_EQ(commandOf(line).stage, stage) << line;
}

TEST(CommandParser, GivesEachArgumentItsRole) {
  const std::pair<const char *, Role> cases[] = {{"b.cc", Role::Source},
                                                 {"-", Role::LinkerInput},
                                                 {"b.hpp", Role::Header},
                                                 {"b.cppm", Role::ModuleSource},
                                                 {"b.S", Role::OtherSource},
                                                 {"libb.a", Role::LinkerInput},
                                                 {"-l m", Role::LinkerInput},
                                                 {"--output=b.c", Role::Output},
                                                 {"-MF b.c", Role::Depfile},
                                                 {"-Wp,-MD,b.d", Role::Depfile},
                                                 {"-fdeps-format=p1689r5", Role::Depfile},
                                                 {"-include b.c", Role::Preprocessor},
                                                 {"-D NAME", Role::Preprocessor},
                                                 {"-I b.c", Role::General},
                                                 {"-dumpbase b.c", Role::General},
                                                 {"-funheard-of", Role::General},
                                                 {"-P", Role::TextShape},
                                                 {"-save-temps", Role::SideFile},
                                                 {"-Xlinker b.c", Role::Linker}};
  for (const auto &[line, role] : cases) {
    const CompilerCommand command = commandOf(line);
    ASSERT_EQ(command.arguments.size(), 1U) << line;
    EXPECT_EQ(command.arguments.front().role, role) << line;
  }
}

TEST(CommandParser, FollowsTheLanguageInForce) {
  const CompilerCommand command = commandOf("a.c -x c++ b.c c.txt -x none d.i e.txt");
  Words languages;
  for (const Argument *source : command.sources())
    languages.push_back(source->language);
  EXPECT_EQ(languages, wordsOf("c c++ c++ cpp-output"));
  EXPECT_TRUE(commandOf("a.c", /*cxxDriver=*/true).sources().front()->isCxx());
}

TEST(CommandParser, NamesTheOutput) {
  EXPECT_EQ(commandOf("src/a.c").output(), "a.out");
  EXPECT_EQ(commandOf("-c src/a.b.c").output(), "a.b.o");
  EXPECT_EQ(commandOf("-S -emit-llvm a.c").output(), "a.ll");
  EXPECT_EQ(commandOf("-o first -c a.c -osecond").output(), "second");
}

TEST(CommandParser, NamesLibraries) {
  for (const char *line : {"-lz", "-l z", "-l:libz.a", "/usr/lib/libz.so.1"})
    EXPECT_EQ(commandOf(line).arguments.front().library(), "z") << line;
  for (const char *line : {"libz.o", "z.a", "-Lz"})
    EXPECT_EQ(commandOf(line).arguments.front().library(), "") << line;
}

TEST(CommandParser, SplitsByOutput) {
  const std::vector<CompilerCommand> parts = splitByOutput(commandOf("-c a.c -O2 -x c++ b.c"));
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(lineOf(parts[0]), "-c a.c -O2");
  EXPECT_EQ(lineOf(parts[1]), "-c -O2 -x c++ b.c");
  EXPECT_EQ(splitByOutput(commandOf("a.c b.c")).size(), 1U);
}

TEST(CommandParser, KeepsEveryWordInOrder) {
  const Words pool = wordsOf("-c -o -x c a.c b.o -Xclang -include -MF -MD -l -Wl,x --param -I - "
                             "-specs -fsanitize=address -unknown");
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): every run must be the same.
  for (int round = 0; round < 500; ++round) {
    Words words(random() % 10);
    for (std::string &word : words)
      word = pool[random() % pool.size()];
    ASSERT_EQ(parseCompilerCommand(words, round % 2).without({}), words);
  }
}

TEST(Invocation, SeparatesOptionsLaunchersAndArguments) {
  const Invocation invocation = llvm::cantFail(
      parseInvocation(wordsOf("--light ccache bin/heapwarden --strict cc --bounds")));
  EXPECT_EQ(invocation.options.mode, Mode::Light);
  EXPECT_TRUE(invocation.options.strict);
  EXPECT_EQ(invocation.program, wordsOf("ccache cc"));
  EXPECT_EQ(invocation.words, wordsOf("--bounds"));
  EXPECT_EQ(toString(parseInvocation(wordsOf("--light --bounds cc")).takeError()),
            "--light and --bounds exclude each other");
}

} // namespace
} // namespace heapwarden::driver
