// A host with its own protobuf, glog and gflags, under names that Paddle's
// library also takes.
#include <gflags/gflags.h>
#include <glog/logging.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include "run_case.h"

DEFINE_bool(use_mkldnn, true, "the host's own flag");

int main(int argc, char** argv) {
  gflags::ParseCommandLineFlags(&argc, &argv, true);
  google::InitGoogleLogging("host");
  FLAGS_minloglevel = 1;
  const int status = RunCase(argc, argv);

  google::protobuf::FileDescriptorProto file;
  file.set_name("framework.proto");
  file.set_package("paddle.framework.proto");
  file.add_message_type()->set_name("ProgramDesc");
  google::protobuf::DescriptorPool pool(
      google::protobuf::DescriptorPool::generated_pool());
  CHECK(pool.BuildFile(file) != nullptr);
  CHECK(FLAGS_use_mkldnn);
  CHECK_EQ(FLAGS_minloglevel, 1);
  return status;
}
