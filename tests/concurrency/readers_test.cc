// Readers that a host fills while a program runs.

#include <chrono>
#include <thread>

#include "tests/concurrency/concurrent_fixture.h"
#include "tests/support/support.h"

namespace paddle_ops {
namespace {

using testing::ElementsAre;

TEST_F(Concurrent, ReadersBatchWhatTheHostSendsAndEndCleanly) {
  const Channel queue(VarKind::kTensorArray, 1);
  scope_.Var("queue") = queue;
  const std::jthread host([&] {
    for (int i = 0; i < 5; ++i)
      queue.Send(TensorArray{WithLod(Longs({2}, {i, i}), {{0, 2}})});
    queue.Close();
  });
  Run({Op("create_py_reader", "blocking_queue=queue", "Out=samples"),
       Op("create_double_buffer_reader", "UnderlyingReader=samples",
          "Out=buffered"),
       Op("create_batch_reader", "UnderlyingReader=buffered", "Out=batches",
          {{"batch_size", 2}, {"discard_leftover", false}})});
  Executor read = Compile({Op("read", "Reader=batches", "Out=x")});
  for (const Tensor& want : {WithLod(Longs({4}, {0, 0, 1, 1}), {{0, 2, 4}}),
                             WithLod(Longs({4}, {2, 2, 3, 3}), {{0, 2, 4}}),
                             WithLod(Longs({2}, {4, 4}), {{0, 2}})}) {
    read.Run(scope_);
    EXPECT_TRUE(Matches(scope_.Get("x").Get<Tensor>(), want));
  }
  EXPECT_TRUE(Throws([&] { read.Run(scope_); }, {"no more data"},
                     ErrorCode::kEndOfData));
  Run({Op("read", "Reader=batches", "Out=x", {{"throw_eof_exp", false}})});
  EXPECT_TRUE(Values("x").empty());
}

TEST_F(Concurrent, ABatchThatIsInterruptedKeepsItsSamples) {
  const Channel queue(VarKind::kTensorArray);
  scope_.Var("queue") = queue;
  Run({Op("create_py_reader", "blocking_queue=queue", "Out=samples"),
       Op("create_batch_reader", "UnderlyingReader=samples", "Out=batches",
          {{"batch_size", 2}})});
  Executor read = Compile({Op("read", "Reader=batches", "Out=x")});
  std::jthread host([&] {
    queue.Send(TensorArray{Longs({1}, {1})});
    read.Cancel();
  });
  EXPECT_TRUE(Throws([&] { read.Run(scope_); }, {}, ErrorCode::kCancelled));
  host.join();
  EXPECT_TRUE(Throws(
      [&] { read.Run(scope_, {.timeout = std::chrono::milliseconds(2)}); }, {},
      ErrorCode::kTimeout));
  host = std::jthread([&] { queue.Send(TensorArray{Longs({1}, {2})}); });
  read.Run(scope_);
  EXPECT_THAT(Values("x"), ElementsAre(1, 2));
}

}  // namespace
}  // namespace paddle_ops
