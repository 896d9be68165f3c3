// Loads a model, sets its first input from an .npy file, runs it and reads its
// outputs.
#include <iostream>

#include "paddle_ops/framework/paddle_ops.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: predict MODEL INPUT.npy\n";
    return 1;
  }
  try {
    auto predictor = paddle_ops::Predictor::Load(argv[1]);
    predictor.SetInput(predictor.inputs().at(0).name,
                       paddle_ops::LoadNpy(argv[2]));
    predictor.Run();
    for (size_t i = 0; i < predictor.outputs().size(); ++i) {
      const paddle_ops::Tensor& output = predictor.Output(i);
      std::cout << paddle_ops::StrCat(predictor.outputs()[i].name, ": ",
                                      output);
      if (output.numel() > 0)
        std::cout << ", starting with " << output.ToVector<float>()[0];
      std::cout << '\n';
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
