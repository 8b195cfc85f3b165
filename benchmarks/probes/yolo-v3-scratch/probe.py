"""Turn a feature map into boxes and suppress the overlapping ones."""

from probing import DEVICE, numbers, show, stub

stub("cv2", "matplotlib", "matplotlib.pyplot")
from util import predict_transform, write_results  # noqa: E402

maps = numbers("maps", 2, 14, 3, 3).to(DEVICE)
boxes = predict_transform(maps, 24, [(10, 13), (16, 30)], 2, CUDA=DEVICE == "cuda")
show("boxes", boxes)
show("by default", predict_transform(numbers("more", 2, 14, 3, 3).to(DEVICE), 24, [(9, 9)] * 2, 2))
show("kept", write_results(boxes, 0.6, 2, nms=False))
