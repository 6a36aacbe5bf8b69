#include "drivers/level_zero/object.hpp"

#include "drivers/common/handle_slots.hpp"
#include "drivers/level_zero/driver.hpp"

#include <thread>
#include <unordered_map>

namespace capstan::sim::level_zero {
namespace {

struct Handles {
  HandleSlots slots;
  std::unordered_map<const void*, std::shared_ptr<Object>> objects;
};

Handles& handles() {
  static auto* const all = new Handles;
  return *all;
}

}  // namespace

std::shared_ptr<Object> Object::find(const void* handle) {
  const auto found = handles().objects.find(handle);
  return found == handles().objects.end() ? nullptr : found->second;
}

void* Object::adopt(const std::shared_ptr<Object>& object) {
  object->handle_ = handles().slots.add(nullptr);
  handles().objects.emplace(object->handle_, object);
  return object->handle_;
}

void* Object::hand_out(const std::shared_ptr<Object>& object, const char* kind,
                       std::shared_ptr<Object> parent) {
  if (parent) ++parent->children_;
  object->parent_ = std::move(parent);
  driver().object_acquired(kind);
  return adopt(object);
}

void Object::destroy(const char* kind) {
  if (children_ > 0) {
    throw Violation("rule 3: the {} must outlast {} object(s) made from it", kind, children_)
        .returning(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  }
  if (uses > 0) {
    throw Violation("rule 3: the {} must outlast {} unfinished command(s) that use it", kind, uses)
        .returning(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  }
  destroyed = true;
  if (parent_) --parent_->children_;
  handles().objects.erase(handle_);
  driver().object_released(kind);
}

void check_sole_caller(Object& object, const char* kind, int rule) {
  if (object.callers > 0) {
    throw Violation("rule {}: another thread is in a call on the same {}", rule, kind)
        .returning(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  }
  const Caller caller(object);
  // Yielding is slow on a busy machine, so only some calls widen the window.
  const bool widen = driver().call_log().total() % 61 == 0;
  const Unlocked unlocked(driver().mutex());
  if (widen) std::this_thread::yield();
}

}  // namespace capstan::sim::level_zero
