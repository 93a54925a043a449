#include "tuner/output/page/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "tuner/input/request.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner::page {
namespace {

constexpr int width = 480;
constexpr int height = 340;
constexpr double left = 50;
constexpr double right = 448;
constexpr double top = 72;
constexpr double bottom = 296;

struct Series {
  std::string_view subject;  // As subjects_of names it.
  std::string_view label;
  std::string_view colour;  // From Okabe and Ito's palette, which the colour-blind can tell apart.
  double radius;            // Smaller for those drawn later, so that equal points both show.
};

constexpr std::array<Series, 4> all_series = {{{"floor", "floor", "#999999", 5},
                                               {"thrust", "Thrust", "#009e73", 3.5},
                                               {"cub", "CUB", "#d55e00", 3.5},
                                               {"best", "redtune", "#0072b2", 3}}};

struct Chart {
  std::string title;
  std::vector<const WorkloadResult*> workloads;  // By size.
  bool joined = true;
};

double size_exponent(const WorkloadResult& result) {
  return std::log2(std::max(static_cast<double>(read_bytes(result.problem)), 1.0));
}

struct Point {
  const WorkloadResult* result;
  double gb_per_s;
};

std::vector<Point> points_of(const Chart& chart, const Series& series) {
  std::vector<Point> points;
  for (const WorkloadResult* result : chart.workloads) {
    for (const auto& [subject, timing] : subjects_of(*result)) {
      if (subject == series.subject) points.push_back({result, gb_per_s(*result, timing->time_us)});
    }
  }
  return points;
}

// Bytes on a scale of powers of two, against GB/s from zero.
struct Axes {
  int first_exponent = 0;
  int last_exponent = 0;
  double step_gb_per_s = 0;
  int steps = 0;

  [[nodiscard]] double x(double exponent) const {
    return left + (right - left) * (exponent - first_exponent) / (last_exponent - first_exponent);
  }
  [[nodiscard]] double y(double gb_per_s) const {
    return bottom - (bottom - top) * gb_per_s / (step_gb_per_s * steps);
  }
};

Axes axes_for(const Chart& chart, double peak_gb_per_s) {
  double highest = std::max(peak_gb_per_s, 1.0);
  for (const Series& series : all_series) {
    for (const Point& point : points_of(chart, series)) highest = std::max(highest, point.gb_per_s);
  }
  Axes axes{.first_exponent = static_cast<int>(std::floor(size_exponent(*chart.workloads.front()))),
            .last_exponent = static_cast<int>(std::ceil(size_exponent(*chart.workloads.back())))};
  if (axes.last_exponent - axes.first_exponent < 2) {
    axes.first_exponent = std::max(axes.first_exponent - 1, 0);
    ++axes.last_exponent;
  }
  const double decade = std::pow(10, std::floor(std::log10(highest)));
  const double leading = highest / decade;
  const double coarse = leading < 4 ? 0.5 : 1;
  axes.step_gb_per_s = decade * (leading < 1.6 ? 0.2 : coarse);
  axes.steps = static_cast<int>(highest / axes.step_gb_per_s) + 1;
  return axes;
}

Markup draw_axes(const Axes& axes) {
  constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  constexpr int max_labels = 7;
  Markup drawing;
  for (int step = 0; step <= axes.steps; ++step) {
    const double rate = step * axes.step_gb_per_s;
    drawing += markup(
        R"(<path d="M{} {:.1f}H{}" stroke="#e4e4e4"/><text x="{}" y="{:.1f}" text-anchor="end">{:g}</text>)",
        left, axes.y(rate), right, left - 8, axes.y(rate) + 4, rate);
  }
  const int stride = (axes.last_exponent - axes.first_exponent) / max_labels + 1;
  for (int exponent = axes.first_exponent; exponent <= axes.last_exponent; exponent += stride) {
    drawing += markup(
        R"(<path d="M{0:.1f} {1}v4" stroke="#888"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3} {4}</text>)",
        axes.x(exponent), bottom, bottom + 18, 1 << exponent % 10, units.at(exponent / 10));
  }
  drawing += markup(
      R"(<text x="{}" y="{}" text-anchor="end">GB/s</text><text x="{}" y="{}" text-anchor="middle">bytes read</text>)",
      left - 8, top - 14, (left + right) / 2, height - 8);
  return drawing;
}

Markup draw_series(const Series& series, const std::vector<Point>& points, const Axes& axes, bool joined) {
  std::string line;
  Markup dots;
  for (const auto& [result, rate] : points) {
    const double x = axes.x(size_exponent(*result));
    line += fmt::format("{:.1f},{:.1f} ", x, axes.y(rate));
    dots += markup(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}, {}: {:.0f} GB/s</title></circle>)", x,
                   axes.y(rate), series.radius, result->name, series.label, rate);
  }
  return markup(
      "<g fill=\"{0}\"><polyline points=\"{1}\" fill=\"none\" stroke=\"{0}\" stroke-width=\"2\"/>{2}</g>\n",
      series.colour, joined ? line : "", dots);
}

Markup draw(const Chart& chart, const Report& report) {
  const double peak = report.device.peak_gb_per_s;
  const Axes axes = axes_for(chart, peak);
  Markup drawing = draw_axes(axes);
  drawing += markup(
      R"(<path d="M{} {:.1f}H{}" stroke="#222" stroke-dasharray="5 4"/><text x="{}" y="{:.1f}">peak {:.0f}</text>)",
      left, axes.y(peak), right, left + 4, axes.y(peak) + 15, peak);
  double legend_x = right - 56;
  for (const Series& series : all_series) {
    const std::vector<Point> points = points_of(chart, series);
    if (points.empty()) continue;
    drawing += draw_series(series, points, axes, chart.joined);
    drawing += markup(R"(<circle cx="{}" cy="{}" r="4" fill="{}"/><text x="{}" y="{}">{}</text>)", legend_x,
                      top - 18, series.colour, legend_x + 8, top - 14, series.label);
    legend_x -= 76;
  }
  return markup(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"Bandwidth "
      "against size: {}\" "
      "font-family=\"system-ui, sans-serif\" font-size=\"12\" fill=\"#333\">\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
      "<text x=\"10\" y=\"20\" font-size=\"14\" font-weight=\"bold\">{}</text><text x=\"10\" y=\"37\">{}, {} "
      "cache, {}</text>\n{}</svg>\n",
      width, height, chart.title, chart.title, report.device.name, cache_name(report.environment.warm_cache),
      source_name(report.replayed), drawing);
}

// The workload's name with "n" for one side of its shape.
std::string run_name(harness::Workload workload, size_t side) {
  constexpr u64 placeholder = max_elements + 1;
  const std::string digits = std::to_string(placeholder);
  workload.shape.at(side) = placeholder;
  std::string name = workload_name(workload);
  return name.replace(name.find(digits), digits.size(), "n");
}

std::vector<Chart> plan_charts(const Report& report) {
  std::vector<const WorkloadResult*> rest;
  rest.reserve(report.workloads.size());
  for (const WorkloadResult& result : report.workloads) rest.push_back(&result);
  std::ranges::stable_sort(rest, {}, [](const WorkloadResult* result) { return size_exponent(*result); });
  // Two points make a poor curve, unless they are all there is.
  const size_t shortest = rest.size() == 2 ? 2 : 3;
  std::vector<Chart> charts;
  for (const size_t side : {0, 1}) {
    std::map<std::string, std::vector<const WorkloadResult*>> runs;
    for (const WorkloadResult* result : rest) {
      if (side < result->workload.shape.size()) runs[run_name(result->workload, side)].push_back(result);
    }
    for (const auto& [name, run] : runs) {
      if (run.size() < shortest) continue;
      charts.push_back({name, run});
      for (const WorkloadResult* result : run) std::erase(rest, result);
    }
  }
  std::ranges::stable_sort(charts, std::greater(), [](const Chart& chart) { return chart.workloads.size(); });
  if (rest.empty()) return charts;
  const char* several = charts.empty() ? "All workloads" : "Other workloads";
  charts.push_back({rest.size() == 1 ? rest.front()->name : several, rest, false});
  return charts;
}

}  // namespace

std::vector<Markup> bandwidth_charts(const Report& report) {
  std::vector<Markup> drawings;
  for (const Chart& chart : plan_charts(report)) drawings.push_back(draw(chart, report));
  return drawings;
}

}  // namespace redtune::tuner::page
