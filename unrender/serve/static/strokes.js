// The strokes of the sketch pad. A stroke is a list of points [x, y], in pixels of the paper.

const PEN_WIDTH = 4;

export function paintStrokes(canvas, strokes) {
  const context = canvas.getContext("2d");
  Object.assign(context, { fillStyle: "#fff", strokeStyle: "#111", lineWidth: PEN_WIDTH, lineCap: "round", lineJoin: "round" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  for (const stroke of strokes) {
    context.beginPath();
    context.moveTo(stroke[0][0] + 0.01, stroke[0][1]); // a stroke of no length would leave no dot
    for (const point of stroke) context.lineTo(...point);
    context.stroke();
  }
}

export function pictureOfStrokes(strokes, [width, height]) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  paintStrokes(canvas, strokes);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** The strokes that an eraser of that radius leaves, on its way from one point to another. */
export function erased(strokes, [x1, y1], [x2, y2], radius) {
  const steps = Math.ceil(Math.hypot(x2 - x1, y2 - y1) / radius) + 1;
  const way = Array.from({ length: steps }, (_, step) => [x2 + ((x1 - x2) * step) / steps, y2 + ((y1 - y2) * step) / steps]);
  const isHit = (stroke) => stroke.some((point, index) => way.some((spot) => distance(spot, point, stroke[index + 1] ?? point) < radius));
  const kept = strokes.filter((stroke) => !isHit(stroke));
  return kept.length < strokes.length ? kept : strokes;
}

function distance([x, y], [ax, ay], [bx, by]) {
  const along = Math.min(Math.max(((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1), 0), 1);
  return Math.hypot(x - ax - along * (bx - ax), y - ay - along * (by - ay));
}
