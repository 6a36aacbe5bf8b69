#include "support.hpp"

#include <functional>

namespace capstan::sycl_test {

/// The type of a constant needs linkage.
struct Line {
  short first;
  float slope;
};

namespace {

constexpr sycl::specialization_id<int> scale_id{3};
constexpr sycl::specialization_id<Line> line_id{Line{10, 2}};

class SpecializationConstants : public Case {
 protected:
  /// `scale * (first + slope * index)`, with the constants that `prepare` sets.
  Values evaluate(const std::function<void(sycl::handler&)>& prepare) {
    const Usm<> data = allocate(queue, Kind::device);
    queue.submit([&](sycl::handler& handler) {
      prepare(handler);
      handler.parallel_for(sycl::range{count},
                           [out = data.get()](sycl::item<1> i, sycl::kernel_handler constants) {
                             const Line line = constants.get_specialization_constant<line_id>();
                             out[i] = constants.get_specialization_constant<scale_id>() *
                                      (line.first + static_cast<int>(line.slope) * static_cast<int>(i));
                           });
    });
    return download(queue, data.get());
  }
};

TEST_F(SpecializationConstants, EachLaunchHasItsOwnValuesOrTheDefaults) {
  const auto set_both = [](sycl::handler& handler) {
    handler.set_specialization_constant<scale_id>(-7);
    handler.set_specialization_constant<line_id>({100, 5});
  };
  const auto set_none = [](sycl::handler&) {};
  EXPECT_EQ(evaluate(set_none), ramp(30, 6));
  EXPECT_EQ(evaluate(set_both), ramp(-700, -35));
  EXPECT_EQ(evaluate(set_none), ramp(30, 6));
}

}  // namespace
}  // namespace capstan::sycl_test
