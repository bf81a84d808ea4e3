// The squarified treemap layout of Bruls, Huizing and van Wijk (2000).

/** Divides a box into one box for each weight, in their order. They come out squarest if the largest are first. */
export function squarify(weights, box) {
  const scale = (box.width * box.height) / sum(weights);
  let areas = weights.map((weight) => weight * scale);
  let { left, top, width, height } = box;
  const boxes = [];
  while (areas.length) {
    const side = Math.min(width, height);
    let taken = 1;
    while (taken < areas.length && worst(areas.slice(0, taken + 1), side) <= worst(areas.slice(0, taken), side))
      taken++;
    const thickness = sum(areas.slice(0, taken)) / side;
    const isColumn = width >= height;
    let along = 0;
    for (const area of areas.slice(0, taken)) {
      const length = area / thickness;
      boxes.push(
        isColumn
          ? { left, top: top + along, width: thickness, height: length }
          : { left: left + along, top, width: length, height: thickness },
      );
      along += length;
    }
    if (isColumn) [left, width] = [left + thickness, width - thickness];
    else [top, height] = [top + thickness, height - thickness];
    areas = areas.slice(taken);
  }
  return boxes;
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** The aspect ratio of the thinnest box, if these areas are laid in a row along a side. */
function worst(areas, side) {
  const square = (sum(areas) / side) ** 2;
  return Math.max(Math.max(...areas) / square, square / Math.min(...areas));
}
