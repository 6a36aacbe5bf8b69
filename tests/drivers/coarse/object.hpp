#pragma once

#include "drivers/common/violation.hpp"

#include <CL/cl_icd.h>

#include <memory>

namespace capstan::sim::coarse {

/// An error that the specification defines as a return code, and that is no violation.
struct Refusal {
  cl_int code;
  void* result = nullptr;  ///< What the call returns all the same.
};

inline void require(bool condition, cl_int code) {
  if (!condition) throw Refusal{code};
}

const cl_icd_dispatch& dispatch_table();

/// Anything that the client knows by a handle.
class Object : public std::enable_shared_from_this<Object> {
 public:
  Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  /// The object behind a handle that the client may use, or null.
  static std::shared_ptr<Object> find(const void* handle);

  /// Count the client's references. While it has any, the object is live and keeps itself alive.
  void retain(const char* kind);
  void release(const char* kind);
  cl_uint references() const { return references_; }

  /// Lets the client use the handle without a reference, for as long as the object exists.
  void lend() { lent_ = true; }
  void* handle() const { return handle_; }

 private:
  void* handle_;
  std::shared_ptr<Object> self_;
  cl_uint references_ = 0;
  bool lent_ = false;
};

// Each kind of object gives its `Handle` type, its `kind` in reports, and the code for an `invalid` handle.

template <class T>
[[noreturn]] void reject(const void* handle, cl_int code) {
  throw Violation("{} is a bad or released {}", handle, T::kind).returning(code);
}

template <class T>
std::shared_ptr<T> lookup(typename T::Handle handle, cl_int code = T::invalid) {
  auto object = std::dynamic_pointer_cast<T>(Object::find(handle));
  if (!object) reject<T>(handle, code);
  return object;
}

/// Gives the client a reference.
template <class T>
typename T::Handle hand_out(const std::shared_ptr<T>& object) {
  object->retain(T::kind);
  return static_cast<typename T::Handle>(object->handle());
}

/// Gives the client a handle but no reference, as queries and callbacks do.
template <class T>
typename T::Handle lend(const std::shared_ptr<T>& object) {
  if (!object) return nullptr;
  object->lend();
  return static_cast<typename T::Handle>(object->handle());
}

template <class T>
void retain(typename T::Handle handle) {
  hand_out(lookup<T>(handle));
}

template <class T>
void release(typename T::Handle handle) {
  const auto object = lookup<T>(handle);
  if (object->references() == 0) reject<T>(handle, T::invalid);
  object->release(T::kind);
}

}  // namespace capstan::sim::coarse
