// Reads what tools/oracle records from Paddle.

#ifndef PADDLE_OPS_TESTS_OPERATORS_FIXTURES_H_
#define PADDLE_OPS_TESTS_OPERATORS_FIXTURES_H_

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {

// One object for each line of a file in tests/operators/recorded.
std::vector<nlohmann::json> ReadFixtures(const std::string& name);
// Infinities and NaN are stored as text.
double ReadReal(const nlohmann::json& value);
Tensor ReadTensor(const nlohmann::json& tensor);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_OPERATORS_FIXTURES_H_
