#include "core/replaced_kernels.hpp"

#include "core/program.hpp"

namespace capstan::core {

void ReplacedKernels::add(std::shared_ptr<backend::Kernel> kernel) {
  list_.push_back({std::move(kernel), is_on_several_ ? std::weak_ptr<Timeline>{} : first_});
  first_.reset();
  first_address_ = nullptr;
  is_on_several_ = false;
}

void ReplacedKernels::retire(List list, const Program& program) noexcept {
  for (Entry& entry : list) program.retire(std::move(entry.kernel), entry.only.lock());
}

}  // namespace capstan::core
