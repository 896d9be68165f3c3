#ifndef PADDLE_OPS_TESTS_PACKAGE_RUN_CASE_H_
#define PADDLE_OPS_TESTS_PACKAGE_RUN_CASE_H_

// Takes a model and a case, and returns 0 if the output matches.
int RunCase(int argc, char** argv);

#endif  // PADDLE_OPS_TESTS_PACKAGE_RUN_CASE_H_
