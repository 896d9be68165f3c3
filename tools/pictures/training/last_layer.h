#ifndef PADDLE_OPS_TOOLS_PICTURES_TRAINING_LAST_LAYER_H_
#define PADDLE_OPS_TOOLS_PICTURES_TRAINING_LAST_LAYER_H_

#include <cstdint>
#include <map>
#include <string>

#include "paddle_ops/framework/paddle_ops.h"

namespace paddle_ops::runner {

// Gives a model's first output other classes. It is immutable.
class ClassChange {
 public:
  // Each of `origins` is a class's number among the `old_classes`, or -1 for a
  // new one. Throws if the classes change and the output does not come from a
  // linear layer. `pir` is the text of the program if that is Paddle 3's JSON,
  // and is otherwise empty. `optimizer` is the one that will train it.
  ClassChange(Model model, std::string pir, int64_t old_classes,
              const Ints& origins, const std::string& optimizer);

  bool adds_classes() const { return !axes_.empty(); }
  // The parameters that hold new classes, and so must be trained.
  Strings GrownParameters() const;
  // The program's new text.
  const std::string& pir() const { return pir_; }
  // The changed model, in a form in which the new classes learn faster than the
  // rest. At the rate that suits trained weights they would take many times as
  // long to grow as large.
  Model ToTrain() const;
  // Turns that form, with any weights, into the changed model.
  Model FromTrained(Model trained) const;

 private:
  Model model_;
  std::string pir_;
  // The last layer's parameters, and the axis on which each has the classes.
  // There are none unless a class is new.
  std::map<std::string, int> axes_;
  // In training, each class's weights are held divided by this.
  Reals factors_;
};

// Throws unless the model gives a softmax's probabilities, or their logits.
void RequireOneOfClasses(const Program& program);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_TRAINING_LAST_LAYER_H_
