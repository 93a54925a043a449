#include "tuner/json/parse.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/errors.hpp"
#include "tuner/base/values.hpp"

namespace redtune::tuner::json {
namespace {

using Json = nlohmann::json;

// Takes the parser's events. The library's own parser with a callback is quadratic in an array of objects.
class Builder {
 public:
  Builder(Json& root, const std::string& file, const EntryHook& hook)
      : next_(&root), file_(file), hook_(hook) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const Json::binary_t& value) { return add(value); }
  bool start_object(size_t /*size*/) { return open(Json::value_t::object); }
  bool start_array(size_t /*size*/) { return open(Json::value_t::array); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    if (open_.size() == 1) top_key_ = name;
    const auto [member, is_new] = open_.back()->emplace(name, nullptr);
    // Google Benchmark repeats a key when a counter has the name of one of its own.
    if (!is_new && (open_.size() == 1 || top_key_ != "benchmarks"))
      throw InputError(fmt::format("{}: the key {} is given twice{}", file_, in_quotes(name), place()));
    next_ = &member.value();
    return true;
  }

  bool end_object() {
    if (hook_ && open_.size() == 3 && open_[1]->is_array()) hook_(top_key_, open_[1]->size() - 1, *open_[2]);
    return close();
  }

  // The library's message starts with its own error code, and may quote a token of any length.
  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(
        fmt::format("{} is not valid JSON: {}", file_, message.substr(message.find("] ") + 2, 240)));
  }

 private:
  // Where the parser is, as far as the entry of a list at the top level.
  [[nodiscard]] std::string place() const {
    if (open_.size() == 1 || !open_[0]->is_object()) return "";
    if (open_.size() == 2 || !open_[1]->is_array()) return " in " + in_quotes(top_key_);
    return fmt::format(" in entry {} of {}", open_[1]->size(), in_quotes(top_key_));
  }

  bool add(Json value) {
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    if (!open_.empty() && open_.back()->size() > max_entries) {
      throw InputError(
          fmt::format("{} has more than the limit of {} entries{}", file_, max_entries, place()));
    }
    *next_ = std::move(value);
    return true;
  }

  // Copying or printing a value recurses once a level.
  bool open(Json::value_t type) {
    if (open_.size() == max_depth)
      throw InputError(fmt::format("{} nests deeper than the limit of {} levels", file_, max_depth));
    add(type);
    open_.push_back(next_);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  Json* next_;  // Where a value goes, outside an array.
  std::vector<Json*> open_;
  std::string top_key_;
  const std::string& file_;
  const EntryHook& hook_;
};

}  // namespace

Json parse(const std::string& text, const std::string& file, const EntryHook& hook) {
  Json root;
  Builder builder(root, file, hook);
  Json::sax_parse(text, &builder);
  return root;
}

}  // namespace redtune::tuner::json
