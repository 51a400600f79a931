#include "tool/report/input/json_input.h"

#include "tool/support/files.h"

namespace json = llvm::json;
using llvm::StringRef;
using llvm::Twine;

namespace heapwarden::report {
namespace {

constexpr unsigned maxDepth = 32;
constexpr unsigned maxObjects = 10'000;
constexpr size_t maxPieceBytes = 16 * mebibyte;
/// Keeps sums and products of sizes and offsets far from overflow.
constexpr int64_t maxNumber = int64_t{1} << 60;

/// The index of the quote that ends the string opening at `at`, or the text's size.
size_t endOfString(StringRef text, size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at)
    at += text[at] == '\\';
  return std::min(at, text.size());
}

/// LLVM's parser recurses without limit, and takes kilobytes for each object.
llvm::Error checkLimits(StringRef text, size_t line) {
  if (text.size() > maxPieceBytes)
    return failure(Twine(line) + ": an entry is larger than the limit of 16 MiB");
  unsigned depth = 0, objects = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"')
      at = endOfString(text, at);
    else if ((c == '}' || c == ']') && depth > 0)
      --depth;
    else if ((c == '{' || c == '[') && ++depth > maxDepth)
      return failure(Twine(line + text.take_front(at).count('\n')) +
                     ": nested deeper than the limit of " + Twine(maxDepth));
    if (c == '{' && ++objects > maxObjects)
      return failure(Twine(line) + ": an entry holds more than the limit of " + Twine(maxObjects) +
                     " objects");
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<json::Object> parseObject(StringRef text, size_t line) {
  if (llvm::Error error = checkLimits(text, line))
    return error;
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value) {
    // LLVM words it "[LINE:COLUMN, byte=N]: message".
    const std::string message = toString(value.takeError());
    size_t within = 1;
    StringRef(message).drop_front().split(':').first.getAsInteger(10, within);
    return failure(Twine(line + within - 1) +
                   ": not valid JSON: " + StringRef(message).split("]: ").second);
  }
  if (json::Object *object = value->getAsObject())
    return std::move(*object);
  return failure(Twine(line) + ": expected a JSON object");
}

llvm::Expected<json::Object>
parseInPieces(StringRef text, llvm::function_ref<void(StringRef, StringRef, size_t)> take) {
  std::string rest;
  StringRef name;
  // The depth inside the array whose elements are taken, or 0.
  size_t arrayDepth = 0;
  size_t depth = 0, line = 1, copied = 0, start = StringRef::npos, startLine = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n') {
      ++line;
    } else if (c == '"') {
      const size_t end = endOfString(text, at);
      if (!arrayDepth)
        name = text.slice(at + 1, end);
      at = end;
    } else if (c == '{' || c == '[') {
      if (++depth > 1 && !arrayDepth && c == '[')
        arrayDepth = depth;
      if (arrayDepth && depth == arrayDepth + 1 && c == '{')
        std::tie(start, startLine) = std::pair(at, line);
    } else if ((c == '}' || c == ']') && depth > 0) {
      if (--depth < arrayDepth)
        arrayDepth = 0;
      if (depth != arrayDepth || start == StringRef::npos)
        continue;
      take(name, text.slice(start, at + 1), startLine);
      rest.append(text.slice(copied, start)).append("0 ").append(line - startLine, '\n');
      copied = at + 1;
      start = StringRef::npos;
    }
  }
  if (depth > 0 && start != StringRef::npos)
    return failure(Twine(line) + ": the file is cut off, in an entry that starts at line " +
                   Twine(startLine));
  if (rest.empty())
    return parseObject(text, 1);
  return parseObject(rest.append(text.substr(copied, maxPieceBytes + 1)), 1);
}

void FieldReader::reject(StringRef name) {
  if (badField.empty())
    badField = name;
}

llvm::Error FieldReader::takeError(size_t line) const {
  if (badField.empty())
    return llvm::Error::success();
  return failure(Twine(line) + ": '" + badField + "' is missing or has a wrong value");
}

void FieldReader::nested(StringRef name, const Value &value,
                         llvm::function_ref<void(FieldReader &)> readFields) {
  const json::Object *inner = value.getAsObject();
  if (!inner)
    return reject(name);
  FieldReader reader(*inner, holdsBytes);
  readFields(reader);
  if (!reader.badField.empty())
    reject((name + "." + reader.badField).str());
}

bool FieldReader::read(const Value &value, bool &out) {
  out = value.getAsBoolean().value_or(false);
  return value.kind() == Value::Boolean;
}

bool FieldReader::read(const Value &value, int64_t &out) {
  // A wild size or offset is a fact too, and is kept as a very large one.
  const std::optional<double> number = value.getAsNumber();
  if (number && std::abs(*number) > static_cast<double>(maxNumber)) {
    out = *number < 0 ? -maxNumber : maxNumber;
    return true;
  }
  const std::optional<int64_t> integer = value.getAsInteger();
  out = integer.value_or(0);
  return integer.has_value();
}

bool FieldReader::read(const Value &value, uint64_t &out) {
  int64_t number = 0;
  const bool valid = read(value, number) && number >= 0;
  out = valid ? number : 0;
  return valid;
}

bool FieldReader::read(const Value &value, unsigned &out) {
  uint64_t number = 0;
  const bool valid = read(value, number) && llvm::isUInt<32>(number);
  out = number;
  return valid;
}

bool FieldReader::read(const Value &value, StringRef &out) const {
  const std::optional<StringRef> text = value.getAsString();
  if (!text)
    return false;
  if (!holdsBytes) {
    out = intern(*text);
    return true;
  }
  std::string bytes;
  for (size_t at = 0; at < text->size(); ++at) {
    const unsigned char lead = (*text)[at];
    const bool isPair = (lead == 0xC2 || lead == 0xC3) && at + 1 < text->size();
    bytes += static_cast<char>(isPair ? (lead << 6) | ((*text)[++at] & 0x3F) : lead);
  }
  out = intern(bytes);
  return true;
}

bool FieldReader::read(const Value &value, std::string &out) const {
  StringRef text;
  const bool valid = read(value, text);
  out = text;
  return valid;
}

bool FieldReader::read(const Value &value, Operation &out) const {
  StringRef word;
  const bool valid = read(value, word);
  out = Operation(word);
  return valid;
}

void readFindingFields(FieldReader &field, Finding &finding) {
  if (std::optional<Kind> kind =
          kindNamed(field.object.getString(wordFor(Field::Kind)).value_or("")))
    finding.kind = *kind;
  else
    field.reject(Field::Kind);
  field(Field::Count, finding.count);
  field(Field::Blocks, finding.blocks);
  field(Field::Bytes, finding.bytes);
  Facts::visit(finding.facts, field);
}

} // namespace heapwarden::report
