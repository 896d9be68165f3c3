#ifndef PADDLE_OPS_TOOLS_PICTURES_PICTURE_FLAGS_H_
#define PADDLE_OPS_TOOLS_PICTURES_PICTURE_FLAGS_H_

#include "paddle_ops/vision/picture_model.h"

namespace paddle_ops::runner {

// What the flags put in place of a model's description.
vision::PictureSettings PictureSettingsFromFlags();

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_PICTURE_FLAGS_H_
