#include "embeddings/block_schedule.h"

#include <thread>
#include <vector>

namespace bplda {
namespace {

struct alignas(64) Progress {
  std::atomic<Index> n_stages{0};
};

struct Cancelled : std::exception {};  // because another thread failed

}  // namespace

void run_blocks(Index n_partitions, const Workers& workers,
                const std::function<void(const Block&)>& work) {
  std::vector<Progress> progress(n_partitions);  // indexed by word partition
  std::atomic<bool> has_failed{false};
  std::exception_ptr first_error;
  const auto run_thread_blocks = [&](const ThreadTeam& team) {
    const std::function<void()> poll = [&] {
      if (has_failed) throw Cancelled();
      if (team.thread_index == 0 && workers.poll) workers.poll();
    };
    const auto wait_for_stage = [&](Index partition, Index n_stages) {
      for (; progress[partition].n_stages < n_stages; poll()) std::this_thread::yield();
    };
    for (Index stage = 0; stage < n_partitions; ++stage) {
      for (Index partition = team.get_slice_start(n_partitions);
           partition < team.get_slice_end(n_partitions); ++partition) {
        wait_for_stage((partition + 1) % n_partitions,
                       stage);  // this context partition's last user
        work({partition, (partition + stage) % n_partitions, stage, team.thread_index, poll});
        progress[partition].n_stages = stage + 1;
        poll();
      }
    }
    for (Index partition = 0; team.thread_index == 0 && partition < n_partitions; ++partition)
      wait_for_stage(partition, n_partitions);
  };
  run_team(std::min(workers.n_threads, n_partitions), [&](const ThreadTeam& team) {
    try {
      run_thread_blocks(team);
    } catch (...) {
      if (!has_failed.exchange(true)) first_error = std::current_exception();
    }
  });
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace bplda
