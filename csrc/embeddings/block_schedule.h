// A schedule with which threads train one model without locks or copies, and with results that do
// not depend on the thread count.
//
// Words and contexts are each split into P partitions, so a pair belongs to one of P x P blocks.
// Stage s pairs word partition i with context partition (i + s) mod P. The blocks of a stage have
// no row in common, and every row is updated in stage order.
#pragma once

#include "core/parallel.h"

namespace bplda {

constexpr Index kMaxPartitions = 64;

struct Block {
  Index word_partition;
  Index context_partition;
  Index stage;
  Index thread;
  // Call it frequently during a long block. It cancels the work by throwing.
  const std::function<void()>& poll;
};

// Calls `work` once per block. A thread keeps its word partitions, and passes one context partition
// to its neighbor at each stage; it waits for no other thread. An exception cancels the remaining
// blocks and is rethrown on the caller's thread.
void run_blocks(Index n_partitions, const Workers& workers,
                const std::function<void(const Block&)>& work);

}  // namespace bplda
