// A cluster on MPI. Any error of MPI, such as a lost rank, ends all ranks with a failing status.
#include "base/cluster.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>

#include <mpi.h>

namespace {

class MpiCluster : public base::Cluster {
public:
  MpiCluster() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  ~MpiCluster() override { MPI_Finalize(); }
  MpiCluster(const MpiCluster&) = delete;
  MpiCluster& operator=(const MpiCluster&) = delete;

  [[nodiscard]] std::size_t rank() const override { return static_cast<std::size_t>(rank_); }
  [[nodiscard]] std::size_t size() const override { return static_cast<std::size_t>(size_); }

  std::vector<std::string> exchange(const std::vector<std::string>& outgoing) override {
    std::vector<std::uint64_t> sent(size());
    std::vector<std::uint64_t> expected(size());
    for (std::size_t peer = 0; peer < size(); ++peer) {
      sent[peer] = outgoing[peer].size();
    }
    MPI_Alltoall(sent.data(), 1, MPI_UINT64_T, expected.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    std::vector<std::string> incoming(size());
    std::vector<MPI_Request> requests;
    for (std::size_t peer = 0; peer < size(); ++peer) {
      incoming[peer].resize(expected[peer]);
      in_pieces(incoming[peer].data(), expected[peer], peer, MPI_Irecv, requests);
      in_pieces(outgoing[peer].data(), sent[peer], peer, MPI_Isend, requests);
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return incoming;
  }

private:
  // MPI counts in int.
  template <class Byte, class Start>
  static void in_pieces(Byte* bytes, std::uint64_t count, std::size_t peer, Start start,
                        std::vector<MPI_Request>& requests) {
    for (std::uint64_t done = 0; done < count; done += INT_MAX) {
      start(bytes + done, static_cast<int>(std::min<std::uint64_t>(count - done, INT_MAX)), MPI_BYTE,
            static_cast<int>(peer), 0, MPI_COMM_WORLD, &requests.emplace_back());
    }
  }

  int rank_ = 0;
  int size_ = 1;
};

} // namespace

extern "C" base::Cluster* gnomon_join_cluster() {
  return new MpiCluster;
}
