"""Questions about devices: how code names them, guards them, holds them and meets them."""
