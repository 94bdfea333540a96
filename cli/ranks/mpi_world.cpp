#include "ranks/mpi_world.hpp"

#include <chrono>
#include <thread>

#include "resolvent/mpi.hpp"

namespace resolvent::cli {

namespace {

class StartedMpi final : public MpiWorld {
 public:
  StartedMpi() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  }
  ~StartedMpi() override { MPI_Finalize(); }

  int ranks() const override { return ranks_; }

  std::vector<int> gather(int own) const override {
    std::vector<int> all(ranks_);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(&own, 1, MPI_INT, all.data(), 1, MPI_INT, MPI_COMM_WORLD, &request);
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0;)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return all;
  }

  Context context(std::optional<Device> device, std::string_view transport) const override {
    using enum mpi::Transport;
    mpi::Options options{.device = device};
    for (const mpi::Transport named : {staged, gpu_aware, nccl, nvshmem}) {
      if (to_string(named) == transport) options.transport = named;
    }
    return mpi::context(MPI_COMM_WORLD, options);
  }

 private:
  int ranks_ = 1;
};

}  // namespace

MpiWorld* resolvent_start_mpi() { return new StartedMpi; }

}  // namespace resolvent::cli
