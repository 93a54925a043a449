#include "tuner/input/taken_names.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <regex>

#include "runtime/errors.hpp"
#include "tuner/base/values.hpp"

namespace redtune::tuner {
namespace {

constexpr const char* keywords =
    "alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|char(8|16|32)_t|class|compl|"
    "concept|const|consteval|constexpr|constinit|const_cast|continue|co_await|co_return|co_yield|decltype|"
    "default|delete|do|double|dynamic_cast|else|enum|explicit|export|extern|false|float|for|friend|goto|if|"
    "inline|int|long|mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|private|protected|"
    "public|register|reinterpret_cast|requires|return|short|signed|sizeof|static|static_assert|static_cast|"
    "struct|switch|template|this|thread_local|throw|true|try|typedef|typeid|typename|typeof|union|unsigned|"
    "using|virtual|void|volatile|wchar_t|while|xor|xor_eq";

// Of the compiler, the C library, CUDA and redtune.
constexpr const char* macros =
    "linux|unix|errno|NULL|EOF|NAN|INFINITY|NDEBUG|BUFSIZ|(M|FLT|DBL|HUGE|EXIT|CUDA|CUDART|REDTUNE)_[A-Z0-9_]"
    "+|"
    "[A-Z0-9]+_(MIN|MAX)";

// Those of the global namespace that are no symbol of the C library: types, and what CUDA adds.
constexpr const char* global_names =
    "main|FILE|(size|ssize|ptrdiff|time|clock|u?int(8|16|32|64|ptr|max))_t|tm|uint|ushort|ulong|dim3|half2?|"
    "(u?(char|short|int|long|longlong)|float|double)[1-4]|nv_(half|bfloat16)2?|u?(ll)?(min|max)|"
    "(norm|rnorm|rsqrt|rcbrt|rhypot|sinpi|cospi|erfinv|normcdf)f?|saturate|all|any|ballot|"
    "threadIdx|blockIdx|blockDim|gridDim|warpSize|(cuda|atomic)[A-Z]\\w*";

// A nested name is only at risk from keywords and macros. Empty if the name is free.
std::string_view objection_to(const std::string& name, bool is_outermost) {
  const auto is = [&](const char* pattern) { return std::regex_match(name, std::regex(pattern)); };
  if (!is("\\w+")) return "not a C++ name";
  if (is(keywords)) return "a C++ keyword";
  if (is(".*__.*|_[A-Z].*") || (is_outermost && is("_.*|std[0-9]*|posix")))
    return "reserved for the compiler and the standard library";
  if (is(macros)) return "a macro";
  if (!is_outermost) return "";
  if (name == "redtune") return "the library's own namespace";
  if (is(global_names) || dlsym(RTLD_DEFAULT, name.c_str()) != nullptr)
    return "a function, type or variable of C or CUDA";
  return "";
}

}  // namespace

void check_not_taken(const std::string& name_space) {
  if (constexpr size_t longest = 1000; name_space.size() > longest)
    throw InputError(fmt::format("it is longer than the limit of {} characters", longest));
  bool is_outermost = true;
  const std::regex separator(" *:: *");
  for (std::sregex_token_iterator part(name_space.begin(), name_space.end(), separator, -1), end; part != end;
       ++part) {
    const std::string name = *part;
    if (const std::string_view objection = objection_to(name, is_outermost); !objection.empty()) {
      throw InputError(
          fmt::format("{} is {}; choose a name such as tuned or app::tuned", in_quotes(name), objection));
    }
    is_outermost = false;
  }
}

}  // namespace redtune::tuner
