#pragma once

#include "cases/workload.hpp"
#include "raw/session.hpp"

namespace capstan::bench::raw {

/// One driver allocation, for device or shared use. The session must outlive it.
class Buffer {
 public:
  /// The owner is the session's device by default. Only USM has one.
  Buffer(const Session& session, MemoryKind kind, std::size_t bytes = allocation_bytes,
         cl_device_id owner = nullptr);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  /// Finishes the queue first, as freeing does not wait.
  ~Buffer();

  [[nodiscard]] Word* data() const { return data_; }

  /// Whether the host may touch the memory only while it is mapped.
  [[nodiscard]] bool needs_map() const { return needs_map_; }

  void map(cl_bool blocking, cl_map_flags flags, const Sync& sync = {});

  /// Does nothing unless the memory is mapped.
  void unmap(const Sync& sync = {});

  /// Blocking copies to and from the first word. They leave the memory unmapped.
  void store(Word value);
  [[nodiscard]] Word load();

 private:
  void copy_word(Word* destination, const Word* source);

  const Session& session_;
  std::size_t bytes_;
  Word* data_;
  bool needs_map_;
  bool is_mapped_ = false;
};

/// A buffer object with no memory of the caller's behind it.
OwnedMemory make_buffer(const Session& session, cl_mem_flags flags, std::size_t bytes);

/// The host memory that a driver copies fastest: host USM, or else a `CL_MEM_ALLOC_HOST_PTR` buffer that
/// stays mapped. The session must outlive it.
class PinnedBuffer {
 public:
  PinnedBuffer(const Session& session, std::size_t words);
  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;

  /// Finishes the queue first, as freeing does not wait.
  ~PinnedBuffer();

  [[nodiscard]] std::span<Word> span() const { return words_; }

 private:
  const Session& session_;
  OwnedMemory buffer_;  ///< Null with USM.
  std::span<Word> words_;
};

}  // namespace capstan::bench::raw
