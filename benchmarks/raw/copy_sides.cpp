#include "raw/buffer.hpp"
#include "raw/session.hpp"
#include "raw/sides.hpp"

#include <vector>

namespace capstan::bench::raw {
namespace {

void prepare_copy(const Session& session, const Buffer& buffer, const std::vector<Word>& words) {
  session.copy(buffer.data(), words.data(), words.size() * sizeof(Word), CL_TRUE);
}

void verify_copy(const Session& session, const Buffer& target, std::size_t bytes) {
  std::vector<Word> found(bytes / sizeof(Word));
  session.copy(found.data(), target.data(), bytes, CL_TRUE);
  check_counting(found);
}

class CopyFromPeer final : public Side {
 public:
  CopyFromPeer(const Device& device, const Device& peer, std::size_t bytes)
      : bytes_{bytes},
        session_{device, peer},
        source_{session_, MemoryKind::device, bytes, session_.peer()},
        target_{session_, MemoryKind::device, bytes} {
    prepare_copy(session_, source_, counting_words(bytes));
    prepare_copy(session_, target_, std::vector<Word>(bytes / sizeof(Word)));
  }

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done)
      session_.copy(target_.data(), source_.data(), bytes_, CL_FALSE);
    session_.finish();
  }

  void verify() override { verify_copy(session_, target_, bytes_); }

 private:
  std::size_t bytes_;
  Session session_;
  Buffer source_;
  Buffer target_;
};

class ReadBackAndWrite final : public Side {
 public:
  ReadBackAndWrite(const Device& device, std::size_t bytes)
      : bytes_{bytes},
        from_{device},
        to_{device},
        source_{from_, MemoryKind::device, bytes},
        target_{to_, MemoryKind::device, bytes},
        between_(bytes / sizeof(Word)) {
    prepare_copy(from_, source_, counting_words(bytes));
    prepare_copy(to_, target_, between_);
  }

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done) {
      from_.copy(between_.data(), source_.data(), bytes_, CL_TRUE);
      to_.copy(target_.data(), between_.data(), bytes_, CL_TRUE);
    }
    to_.finish();
  }

  void verify() override { verify_copy(to_, target_, bytes_); }

 private:
  std::size_t bytes_;
  Session from_;
  Session to_;
  Buffer source_;
  Buffer target_;
  std::vector<Word> between_;
};

}  // namespace

SidePtr copy_from_peer(const Device& device, const Device& peer, std::size_t bytes) {
  return std::make_unique<CopyFromPeer>(device, peer, bytes);
}

SidePtr read_back_and_write(const Device& device, std::size_t bytes) {
  return std::make_unique<ReadBackAndWrite>(device, bytes);
}

}  // namespace capstan::bench::raw
