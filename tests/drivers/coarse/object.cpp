#include "drivers/coarse/object.hpp"

#include "drivers/coarse/driver.hpp"

#include <deque>
#include <unordered_map>

namespace capstan::sim::coarse {
namespace {

struct Handles {
  /// A handle points at one of these. The loader reads it before the driver can check the handle, so none
  /// is ever freed or used again.
  std::deque<const cl_icd_dispatch*> slots;
  std::unordered_map<const void*, Object*> objects;
};

Handles& handles() {
  static auto* const all = new Handles;
  return *all;
}

}  // namespace

Object::Object() : handle_(static_cast<void*>(&handles().slots.emplace_back(&dispatch_table()))) {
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
