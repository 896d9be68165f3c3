// The runner's flags, and what several commands make of them.

#ifndef PADDLE_OPS_TOOLS_RUNNER_FLAGS_H_
#define PADDLE_OPS_TOOLS_RUNNER_FLAGS_H_

#include <gflags/gflags.h>

#include <string>

#include "paddle_ops/framework/training.h"

DECLARE_string(output_dir);
DECLARE_bool(force);
DECLARE_string(trace);
DECLARE_string(plugin);
DECLARE_string(params);
DECLARE_string(lod);
DECLARE_int32(runs);
DECLARE_bool(random_weights);
DECLARE_bool(json);
DECLARE_bool(dot);
DECLARE_bool(markdown);
DECLARE_double(max_error);
DECLARE_string(wrt);
DECLARE_string(loss);
DECLARE_string(labels);
DECLARE_string(startup);
DECLARE_string(data);
DECLARE_string(validation);
DECLARE_bool(augment);
DECLARE_double(learning_rate);
DECLARE_string(schedule);
DECLARE_int32(epochs);
DECLARE_int32(batch_size);
DECLARE_double(checkpoint_seconds);
DECLARE_string(precision);
DECLARE_string(det);
DECLARE_string(rec);
DECLARE_string(cls);
DECLARE_string(dict);
DECLARE_double(min_score);
DECLARE_string(formats);
DECLARE_int64(max_pixels);
DECLARE_double(dpi);
DECLARE_string(ray);
DECLARE_string(description);
DECLARE_string(size);
DECLARE_string(mean);
DECLARE_string(std);
DECLARE_bool(bgr);
DECLARE_int32(top);

namespace paddle_ops::runner {

// Throws, naming it, on a flag that is unknown or has a bad value. Returns the
// other arguments.
Strings ParseFlags(int argc, char** argv);
// Whether the command line has the flag, even with its default value.
bool IsGiven(const char* flag);
// Gives the flag another default, which holds unless it is given.
void SetDefault(const char* flag, const std::string& value);
// One line for each of the runner's own flags.
std::string DescribeFlags();

Options OptionsFromFlags();
TrainOptions TrainOptionsFromFlags();
// `profiler` is used only if --trace or --profile asks for it.
RunOptions RunOptionsFromFlags(Profiler& profiler);
// Writes the trace and prints the table, as those flags ask.
void ReportProfile(const Profiler& profiler, bool print_table);

// Keeps empty fields.
Strings Split(const std::string& text, char separator);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_RUNNER_FLAGS_H_
