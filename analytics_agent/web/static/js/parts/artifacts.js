// An artifact is saved, or shown through a data: address. Neither can run in the page's origin.

import { bytes } from "../api.js";
import { h, icon } from "../dom.js";
import { size } from "../format.js";
import { action, later } from "./states.js";

const PICTURES = ["image/png", "image/jpeg", "image/svg+xml"];

export async function save(path, name) {
  const href = URL.createObjectURL(
    new Blob([await bytes(path)], { type: "application/octet-stream" }),
  );
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const saveArtifact = ({ id, name }) => save(`artifacts/${id}`, name);

export async function picture(content, type, alt) {
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([content], { type }));
  await new Promise((resolve) => (reader.onload = resolve));
  return h("img", { src: reader.result, alt });
}

export function artifactView({ id, name, media_type, size_bytes }) {
  return h(
    "figure.artifact",
    PICTURES.includes(media_type) && paper(id, media_type, name),
    h(".tools", saver(id, name, `${name} · ${size(size_bytes)}`)),
  );
}

/** For a reply of create_chart. */
export function chartView({ artifact_id, svg_artifact_id }) {
  return h(
    "figure.artifact",
    h(".chart", paper(artifact_id, "image/png", "Chart of the result")),
    h(".tools", saver(artifact_id, "chart.png", "PNG"), saver(svg_artifact_id, "chart.svg", "SVG")),
  );
}

const paper = (id, type, alt) =>
  later(async () => h(".paper", await picture(await bytes(`artifacts/${id}`), type, alt)));
const saver = (id, name, label) =>
  action("button.quiet", [icon("download"), label], () => saveArtifact({ id, name }));
