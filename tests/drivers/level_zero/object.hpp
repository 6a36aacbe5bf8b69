#pragma once

#include "drivers/level_zero/checks.hpp"

#include <memory>

namespace capstan::sim::level_zero {

/// Something that the client must keep until the commands that use it have finished.
struct Resource {
  std::size_t uses = 0;  ///< By commands that were submitted and have not finished.
  bool destroyed = false;
};

/// Anything that the client knows by a handle. Recorded commands and calls in progress share in owning it,
/// so that a client that destroys it too early gets a report and not a crash.
class Object : public Resource {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// The live object behind a handle, or null.
  static std::shared_ptr<Object> find(const void* handle);

  /// Gives `object` a handle that no other has had. It lives until destroy().
  static void* adopt(const std::shared_ptr<Object>& object);
  /// The same for an object that the client made and must destroy before `parent`.
  static void* hand_out(const std::shared_ptr<Object>& object, const char* kind,
                        std::shared_ptr<Object> parent);

  /// Throws Violation, and changes nothing, if the object has children or is in use.
  void destroy(const char* kind);

  void* handle() const { return handle_; }

  std::size_t callers = 0;  ///< Threads inside a call that is not thread-safe.

 private:
  void* handle_ = nullptr;
  std::shared_ptr<Object> parent_;
  std::size_t children_ = 0;
};

/// Counts a thread among the callers of an object while it lets go of the driver's mutex.
class Caller {
 public:
  explicit Caller(Object& object) : object_(object) { ++object_.callers; }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() { --object_.callers; }

 private:
  Object& object_;
};

// Each kind of object gives its `Handle` type, and its `kind` in reports and counts.

template <class T>
std::shared_ptr<T> lookup(typename T::Handle handle) {
  auto object = std::dynamic_pointer_cast<T>(Object::find(handle));
  if (object) return object;
  throw Violation("rule 3: {} is a bad or destroyed {}", static_cast<const void*>(handle), T::kind)
      .returning(handle == nullptr ? ZE_RESULT_ERROR_INVALID_NULL_HANDLE : ZE_RESULT_ERROR_INVALID_ARGUMENT);
}

/// Throws a Violation of `rule` if another thread is caught in such a call on `object`. The driver's mutex
/// would hide that race, so this lets go of it for a moment.
void check_sole_caller(Object& object, const char* kind, int rule);

/// lookup() for a call that is not thread-safe.
template <class T>
std::shared_ptr<T> lookup_alone(typename T::Handle handle) {
  auto object = lookup<T>(handle);
  check_sole_caller(*object, T::kind, T::thread_rule);
  return object;
}

template <class T>
typename T::Handle handle_of(const std::shared_ptr<T>& object) {
  return object ? static_cast<typename T::Handle>(object->handle()) : nullptr;
}

template <class T>
void hand_out(const std::shared_ptr<T>& object, std::shared_ptr<Object> parent, typename T::Handle* out) {
  auto& handle = required(out);
  handle = static_cast<typename T::Handle>(Object::hand_out(object, T::kind, std::move(parent)));
}

template <class T>
void destroy(typename T::Handle handle) {
  lookup<T>(handle)->destroy(T::kind);
}

}  // namespace capstan::sim::level_zero
