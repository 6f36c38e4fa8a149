"""Line diffs: making, parsing, composing and judging them."""
