#include "tuner/input/request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "harness/catalog.hpp"
#include "harness/host/file_reduction.hpp"
#include "harness/promise.hpp"
#include "tuner/base/values.hpp"
#include "tuner/input/spec_file.hpp"

namespace redtune::tuner {

using harness::Workload;

namespace {

constexpr std::array<std::string_view, 2> offset_types = {"i32", "i64"};
constexpr u64 boundary_bytes = 256;

void parse_shape(std::string_view text, Request& request) {
  const std::vector<std::string> extents = split(text, "x");
  if (extents.size() > 2 && request.workload.layout != Layout::tensor) {
    throw InputError(fmt::format("{} has {} dimensions; a shape has 1 or 2, unless axes says which to reduce",
                                 in_quotes(text), extents.size()));
  }
  for (const std::string& extent : extents) {
    const std::vector<std::string> ends = split(extent, "..");
    if (ends.size() > (request.range ? 1U : 2U)) {
      throw InputError(fmt::format("{} has more than one range; a shape may have one", in_quotes(text)));
    }
    const u64 first = parse_count(ends.front(), {ends.size() - 1, max_elements});
    const u64 last = parse_count(ends.back(), {first, max_elements});
    if (first < last) request.range = SizeRange{request.workload.shape.size(), {first, last}};
    request.workload.shape.push_back(last);
  }
}

// Before any value is read, so that the conflict is named and not one of its effects.
void check_tensor_keys(const WorkloadFields& fields, Layout layout) {
  if (!fields.contains("axes")) {
    if (layout == Layout::tensor) throw InputError("layout tensor needs axes, such as 0,2,3");
    if (fields.contains("strides")) throw InputError("strides needs axes, to say which to reduce");
    return;
  }
  if (layout != Layout::tensor)
    throw InputError(fmt::format("axes is for layout tensor, not {}", name_of(layout)));
  for (const char* key : {"pitch", "lengths", "offsets", "offset-type", "longest", "batch", "kernel"}) {
    if (fields.contains(key)) throw InputError(fmt::format("axes and {} do not go together", key));
  }
  if (fields.contains("strides") && fields.contains("input"))
    throw InputError("strides and input do not go together: a file's elements are timed in C order");
}

void check_tensor(const Request& request) {
  if (request.range) throw InputError("axes takes one shape, not a range; a suite can list several");
  if (request.workload.memory != Memory::device)
    throw InputError(fmt::format("axes needs memory device, not {}", name_of(request.workload.memory)));
  if (const std::string flaw = flaw_in(harness::view_of(request.workload)); !flaw.empty())
    throw InputError(flaw);
}

void check_shape(const Workload& workload) {
  const std::string_view layout = name_of(workload.layout);
  const bool has_rows = workload.shape.size() == 2;
  if (!has_rows && (workload.layout == Layout::rows || workload.layout == Layout::columns)) {
    throw InputError(
        fmt::format("layout {} needs a shape of ROWSxCOLUMNS, not {}", layout, workload.shape[0]));
  }
  if (has_rows && workload.layout == Layout::segments) {
    throw InputError(
        fmt::format("layout segments needs a shape of one number, the elements in all segments, not {}",
                    fmt::join(workload.shape, "x")));
  }
  if (!has_rows) {
    if (workload.pitch != 0) throw InputError("pitch needs a shape of ROWSxCOLUMNS");
    return;
  }
  if (workload.pitch != 0 && workload.pitch < workload.shape[1]) {
    throw InputError(
        fmt::format("pitch {} is less than a row's {} elements", workload.pitch, workload.shape[1]));
  }
  const u64 stride = std::max({workload.pitch, workload.shape[1], u64{1}});
  if (workload.shape[0] > max_elements / stride) {
    throw InputError(fmt::format("{} rows of {} elements are more than the limit of {} elements",
                                 workload.shape[0], stride, max_elements));
  }
}

void check_segments(const Workload& workload) {
  const bool has_law = workload.lengths.kind != harness::LengthLaw::Kind::none;
  const bool has_file = !workload.offsets_file.empty();
  if (workload.layout != Layout::segments) {
    if (!has_law && !has_file && workload.offset_bytes == 0 && workload.longest == 0) return;
    throw InputError(fmt::format("lengths, offsets, longest and offset-type are for layout segments, not {}",
                                 name_of(workload.layout)));
  }
  if (has_law == has_file) throw InputError("layout segments needs either lengths or offsets, and not both");
  if (constexpr u64 limit = std::numeric_limits<int>::max();
      workload.offset_bytes == 4 && workload.shape[0] > limit) {
    throw InputError(fmt::format("i32 offsets reach {} elements, not {}; use i64", limit, workload.shape[0]));
  }
  if (workload.longest == 0) return;
  const u64 longest =
      has_law ? workload.lengths.max : harness::longest_segment(read_offsets(workload.offsets_file));
  harness::check_promise(workload, std::min(longest, workload.shape[0]));
}

// The file gives what the other fields leave open.
void take_input(const std::string& path, bool has_type, Workload& workload) {
  const FileArray array = open_array(path, has_type ? std::optional(workload.type) : std::nullopt);
  workload.input_file = path;
  workload.type = array.type;
  if (workload.shape.empty())
    workload.shape =
        workload.layout == Layout::tensor ? array.shape : harness::shape_for(array, workload.layout);
  const u64 elements = element_count(array);
  if (elements == 0) throw InputError(fmt::format("{}: it holds no elements to time", path));
  u64 rest = elements;  // Dividing cannot overflow, as the extents' product could.
  for (const u64 extent : workload.shape) rest = extent != 0 && rest % extent == 0 ? rest / extent : 0;
  if (rest != 1) {
    throw InputError(
        fmt::format("{}: it holds {} elements, not {}", path, elements, fmt::join(workload.shape, "x")));
  }
}

void check_source(const Request& request) {
  const Workload& workload = request.workload;
  const bool on_host = workload.memory != Memory::device;
  const bool from_file = !workload.input_file.empty();
  if (!on_host && !from_file && workload.batch == 0) return;
  if (request.range)
    throw InputError("memory, batch and input take one size, not a range; a suite can list several");
  if (workload.own_operator) throw InputError("memory, batch and input are for the built-in operators");
  if (workload.kernel && (on_host || workload.batch != 0))
    throw InputError("memory and batch are for the built-in kernels");
  if (from_file && workload.pitch != 0) throw InputError("input takes no pitch");
  if (workload.batch == 0) return;
  if (on_host || from_file || workload.layout != Layout::whole || workload.shape.size() != 1) {
    throw InputError("batch needs layout whole, a shape of one number, memory device, and no input");
  }
  if (workload.shape[0] > max_elements / workload.batch) {
    throw InputError(fmt::format("{} arrays of {} elements are more than the limit of {} elements",
                                 workload.batch, workload.shape[0], max_elements));
  }
}

}  // namespace

std::string parse_operator(std::string_view text) {
  std::vector<std::string_view> names;
  for (const OperatorInfo& op : built_in_operators()) names.push_back(op.name);
  return std::string(names[parse_choice(text, names)]);
}

Request parse_request(const WorkloadFields& fields) {
  Request request;
  Workload& workload = request.workload;
  using Text = const std::string&;
  const auto read = [&fields](const char* key, const auto& take) {
    if (const auto field = fields.find(key); field != fields.end())
      in_context(key, [&] { take(field->second); });
  };
  if (fields.contains("lengths") || fields.contains("offsets")) workload.layout = Layout::segments;
  if (fields.contains("axes")) workload.layout = Layout::tensor;
  read("layout", [&](Text text) { workload.layout = static_cast<Layout>(parse_choice(text, layout_names)); });
  check_tensor_keys(fields, workload.layout);
  if (fields.contains("kernel")) {
    KernelFile file = read_kernel_file(fields.at("kernel"));
    if (workload.layout == Layout::whole && !fields.contains("layout")) workload.layout = file.spec.layout;
    workload.op = file.spec.op;
    workload.type = file.spec.type;
    workload.kernel = std::move(file.spec);
    request.kernel_axes = std::move(file.axes);
  }
  read("operator", [&](Text text) {
    if (!fields.contains("op")) throw InputError("needs op, to say which operator in the header is meant");
    workload.own_operator = parse_operator_spec(text, fields.at("op"));
    workload.op = harness::plain_name(workload.own_operator->expression);
  });
  if (!workload.own_operator) read("op", [&](Text text) { workload.op = parse_operator(text); });
  read("type", [&](Text text) { workload.type = static_cast<Type>(parse_choice(text, type_names)); });
  read("shape", [&](Text text) { parse_shape(text, request); });
  read("axes", [&](Text text) { workload.axes = parse_integers(text); });
  read("strides", [&](Text text) { workload.strides = parse_integers(text); });
  read("lengths", [&](Text text) { workload.lengths = parse_length_law(text); });
  read("offsets", [&](Text text) { workload.offsets_file = text; });
  read("offset-type", [&](Text text) { workload.offset_bytes = 4U << parse_choice(text, offset_types); });
  read("longest", [&](Text text) { workload.longest = parse_count(text, {1, max_elements}); });
  read("pitch", [&](Text text) { workload.pitch = parse_count(text, {0, max_elements}); });
  read("memory", [&](Text text) { workload.memory = static_cast<Memory>(parse_choice(text, memory_names)); });
  read("batch", [&](Text text) { workload.batch = static_cast<u32>(parse_count(text, {1, max_batch})); });
  read("input", [&](Text text) { take_input(text, fields.contains("type") || workload.kernel, workload); });
  read("misalign", [&](Text text) {
    const u64 most = boundary_bytes / bytes_of(workload.type) - 1;
    workload.misalign = static_cast<u32>(parse_count(text, {0, most}));
  });
  if (workload.shape.empty() && !workload.offsets_file.empty()) {
    const std::vector<i64> offsets = read_offsets(workload.offsets_file, max_elements);
    workload.shape = {static_cast<u64>(offsets.back() - offsets.front())};
  }
  if (workload.shape.empty())
    throw InputError("a workload needs a shape, such as 16Mi, 4096x1000 or 1Ki..1Gi");
  if (workload.layout == Layout::tensor) {
    check_tensor(request);
  } else {
    check_shape(workload);
  }
  check_segments(workload);
  if (!request.range && workload.pitch == workload.shape.back())
    workload.pitch = 0;  // One name for one workload.
  check_source(request);
  if (workload.kernel) check_fits(*workload.kernel, workload);
  return request;
}

std::string workload_name(const Workload& workload) {
  std::string name =
      fmt::format("{}/{}/{}/{}", name_of(workload.layout), workload.is_reduction() ? workload.op : "case",
                  name_of(workload.type), fmt::join(workload.shape, "x"));
  if (workload.layout == Layout::tensor) name += fmt::format("/axes={}", fmt::join(workload.axes, ","));
  if (!workload.strides.empty()) name += fmt::format("/strides={}", fmt::join(workload.strides, ","));
  if (const std::string law = length_law_text(workload.lengths); !law.empty()) name += "/" + law;
  // Without its folder, so that a baseline's names are the same in another checkout.
  if (!workload.offsets_file.empty())
    name += "/" + std::filesystem::path(workload.offsets_file).filename().string();
  if (workload.offset_bytes != 0) name += fmt::format("/offset-type=i{}", 8 * workload.offset_bytes);
  if (workload.longest != 0) name += fmt::format("/longest={}", workload.longest);
  if (workload.pitch != 0) name += fmt::format("/pitch={}", workload.pitch);
  if (workload.misalign != 0) name += fmt::format("/misalign={}", workload.misalign);
  if (workload.memory != Memory::device) name += fmt::format("/{}", name_of(workload.memory));
  if (workload.batch != 0) name += fmt::format("/batch={}", workload.batch);
  if (!workload.input_file.empty())
    name += "/input=" + std::filesystem::path(workload.input_file).filename().string();
  if (workload.kernel) name += "/kernel=" + harness::plain_name(workload.kernel->kernel);
  return name;
}

}  // namespace redtune::tuner
