#include "hipcc/passes/loop_state.hpp"

#include "hipcc/passes/stops.hpp"

namespace capstan::hipcc {

BusyFlag::BusyFlag(Builder& builder, const LoopVariable& round) : builder_{builder}, round_{round} {
  Type* pair = ArrayType::get(builder.getInt32Ty(), 2);
  Module& module = *builder.GetInsertBlock()->getModule();
  words_ = new GlobalVariable{module,
                              pair,
                              false,
                              GlobalValue::InternalLinkage,
                              UndefValue::get(pair),
                              "busy",
                              nullptr,
                              GlobalValue::NotThreadLocal,
                              shared_space};
}

void BusyFlag::raise() const {
  Value* round = round_.get();
  builder_.CreateStore(round, word_of(round), /*isVolatile=*/true);
}

Value* BusyFlag::wait() const {
  call_barrier(builder_);
  Value* round = round_.get();
  return builder_.CreateICmpEQ(builder_.CreateLoad(round->getType(), word_of(round), /*isVolatile=*/true),
                               round);
}

Value* BusyFlag::word_of(Value* round) const {
  return builder_.CreateInBoundsGEP(round->getType(), words_,
                                    builder_.CreateZExt(builder_.CreateAnd(round, 1), builder_.getInt64Ty()));
}

}  // namespace capstan::hipcc
