"""Draws a detector's boxes on a photo:  python draw_boxes.py MODEL PHOTO OUTPUT

The model is an SSD that takes 8-bit pixels and ends in TFLite_Detection_PostProcess.
"""

import sys

import kernsmith
import numpy as np
from PIL import Image, ImageDraw, ImageOps

LEAST_SCORE = 0.5

model_path, photo_path, output_path = sys.argv[1:]
model = kernsmith.Model(model_path)
photo = ImageOps.exif_transpose(Image.open(photo_path)).convert("RGB")
height, width = model.inputs[0].shape[1:3]
boxes, classes, scores, _count = model.run(np.asarray(photo.resize((width, height))))

pen = ImageDraw.Draw(photo)
for box, label, score in zip(boxes[0], classes[0], scores[0], strict=True):
    if score >= LEAST_SCORE:
        # A box is in fractions of the photo's size.
        top, left, bottom, right = (box.clip(0, 1) * np.tile(photo.size[::-1], 2)).round().tolist()
        caption = f"class {label:.0f} ({score:.0%})"
        pen.rectangle((left, top, right, bottom), outline="red", width=3)
        pen.text((left + 6, top + 6), caption, fill="red")
        print(f"{caption} from ({left:.0f}, {top:.0f}) to ({right:.0f}, {bottom:.0f})")
photo.save(output_path)
