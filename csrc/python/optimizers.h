#pragma once

#include <memory>

#include "core/topic_optimizer.h"
#include "python/bindings.h"

namespace bplda::python {

struct BoundOptimizer : ArrayKeepAlive {
  const BoundModel* model = nullptr;
  std::unique_ptr<TopicOptimizer> optimizer;
};

}  // namespace bplda::python
