// Makes a host use its own protobuf, glog and gflags, from before main() until
// after it, under names that Paddle's library also takes.
#include <gflags/gflags.h>
#include <glog/logging.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

DEFINE_bool(use_mkldnn, true, "the host's own flag");

namespace {

struct Crowd {
  Crowd() {
    google::InitGoogleLogging("host");
    FLAGS_minloglevel = 1;
    file.set_name("framework.proto");
    file.set_package("paddle.framework.proto");
    file.add_message_type()->set_name("ProgramDesc");
  }
  ~Crowd() {
    google::protobuf::DescriptorPool pool(
        google::protobuf::DescriptorPool::generated_pool());
    CHECK(pool.BuildFile(file) != nullptr);
    CHECK(FLAGS_use_mkldnn);
    CHECK_EQ(FLAGS_minloglevel, 1);
  }

  google::protobuf::FileDescriptorProto file;
} crowd;

}  // namespace
