"""The Sinkhorn cost and divergence between two point clouds."""

from probing import numbers, show
from sinkhorn_pointcloud import sinkhorn_loss, sinkhorn_normalized

clouds = numbers("source", 6, 2), numbers("target", 6, 2)
show("cost", sinkhorn_loss(*clouds, 0.1, 6, 50))
show("divergence", sinkhorn_normalized(*clouds, 0.1, 6, 50))
