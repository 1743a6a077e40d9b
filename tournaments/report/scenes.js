"use strict";

// Drawing the stills that film.py takes. A shape is [kind, colour, coordinates, ...the rest].

const FONT = "Helvetica, Arial, sans-serif";
const JUMP = 500; // What moves further from one still to the next is taken for another thing.

async function develop(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const film = await new Response(stream).json();
  let before = {};
  film.stills = film.stills.map((still) => {
    const shapes = still.shapes.map((shape, index) => shape || before.shapes[index]);
    return (before = { ...before, ...still, shapes });
  });
  return film;
}

function between(before, after, share) {
  const glide = (from, to) =>
    from.length === to.length && from.every((number, i) => Math.abs(to[i] - number) < JUMP)
      ? from.map((number, i) => number + share * (to[i] - number))
      : from;
  // Shapes come and go in the middle of the list, so each end is paired with its own.
  let shift = 0;
  const shapes = before.shapes.map(([kind, colour, at, ...rest], index) => {
    if (after.shapes[index]?.[0] !== kind) shift = after.shapes.length - before.shapes.length;
    const later = after.shapes[index + shift];
    const isSame = later?.[0] === kind && later[1] === colour;
    return [kind, colour, isSame ? glide(at, later[2]) : at, ...rest];
  });
  return { ...before, shapes, view: glide(before.view, after.view) };
}

function trace(pen, points) {
  for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i], -points[i + 1]);
}

const PAINTERS = {
  rect(pen, [x, y], width, height, radius) {
    pen.roundRect(x - width / 2, -y - height / 2, width, height, Math.max(radius, 0));
    pen.fill();
  },
  circle(pen, [x, y], radius) {
    pen.arc(x, -y, Math.max(radius, 0), 0, 2 * Math.PI);
    pen.fill();
  },
  line(pen, points, width) {
    trace(pen, points);
    pen.lineWidth = width;
    pen.stroke();
  },
  polygon(pen, points) {
    trace(pen, points);
    pen.fill("evenodd");
  },
  text(pen, [x, y], text, size, align) {
    pen.font = `bold ${size}px ${FONT}`;
    pen.textAlign = align === "centre" ? "center" : align;
    pen.fillText(text, x, -y + 0.36 * size);
  },
};

function paint(canvas, still, banner) {
  const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
  const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
  const pen = canvas.getContext("2d");
  pen.fillStyle = still.background;
  pen.fillRect(0, 0, width, height);

  const [left, bottom, right, top] = still.view;
  const scale = Math.min(width / (right - left), height / (top - bottom));
  pen.translate((width - scale * (left + right)) / 2, (height + scale * (bottom + top)) / 2);
  pen.scale(scale, scale);
  pen.lineCap = pen.lineJoin = "round";
  for (const [kind, colour, ...rest] of [...still.backdrop, ...still.shapes]) {
    pen.fillStyle = pen.strokeStyle = colour;
    pen.beginPath();
    PAINTERS[kind](pen, ...rest);
  }

  pen.resetTransform();
  const size = Math.max(height / 28, 10 * devicePixelRatio);
  still.notes.forEach((note, row) => {
    label(pen, note, 0.8 * size, (1.6 + 1.35 * row) * size, size, "#e8ecf4", "left");
  });
  if (banner) label(pen, banner, width / 2, 0.8 * height, 1.9 * size, "#facc15", "center");
}

function label(pen, text, x, y, size, colour, align) {
  const room = 0.94 * pen.canvas.width;
  pen.font = `bold ${size}px ${FONT}`;
  pen.textAlign = align;
  pen.lineWidth = size / 3;
  pen.strokeStyle = "#10141f";
  pen.strokeText(text, x, y, room);
  pen.fillStyle = colour;
  pen.fillText(text, x, y, room);
}
