#include "drivers/coarse/object.hpp"

#include "drivers/coarse/driver.hpp"
#include "drivers/common/handle_slots.hpp"

#include <unordered_map>

namespace capstan::sim::coarse {
namespace {

struct Handles {
  HandleSlots slots;
  std::unordered_map<const void*, Object*> objects;
};

Handles& handles() {
  static auto* const all = new Handles;
  return *all;
}

}  // namespace

Object::Object() : handle_(handles().slots.add(&dispatch_table())) {
  handles().objects.emplace(handle_, this);
}

Object::~Object() { handles().objects.erase(handle_); }

std::shared_ptr<Object> Object::find(const void* handle) {
  const auto found = handles().objects.find(handle);
  if (found == handles().objects.end()) return nullptr;
  Object& object = *found->second;
  return object.references_ > 0 || object.lent_ ? object.shared_from_this() : nullptr;
}

void Object::retain(const char* kind) {
  if (references_++ > 0) return;
  self_ = shared_from_this();
  driver().object_acquired(kind);
}

void Object::release(const char* kind) {
  if (--references_ > 0) return;
  driver().object_released(kind);
  self_.reset();
}

}  // namespace capstan::sim::coarse
