// A file dropped anywhere on the page, or chosen, is uploaded and becomes a table.

import { Failure, get, sendFile } from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { form } from "../parts/dialogs.js";
import { toast, toastFailure } from "../parts/states.js";
import { go } from "../routes.js";

export function chooseFiles(folder) {
  const input = h("input", { type: "file", multiple: true });
  input.onchange = () => uploadAll(folder, [...input.files]);
  input.click();
}

export function acceptDrops(folder) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const hint = (shown) => document.body.classList.toggle("dropping", shown);
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    hint(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget ?? hint(false));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    hint(false);
    uploadAll(folder, [...event.dataTransfer.files]);
  });
}

async function uploadAll(folder, files) {
  const tables = [];
  for (const file of files) {
    await upload(folder, file).then((names) => tables.push(...names), toastFailure);
  }
  if (tables.length) go("data", tables.length === 1 ? tables[0] : undefined);
}

async function upload({ max_upload_mb }, file) {
  if (file.size > max_upload_mb * 2 ** 20) {
    const message = `${file.name} is larger than ${number(max_upload_mb)} MB. Put it in the folder instead.`;
    throw new Failure({ code: "TOO_LARGE", message });
  }
  const replace = (await get("tables")).some(
    ({ uploaded, path }) => uploaded && path.split("#")[0] === file.name,
  );
  if (
    replace &&
    !(await form("Replace the earlier upload?", "Replace", h("p", `${file.name} is already here.`)))
  ) {
    return [];
  }
  const [stage, bar] = [
    h("span.muted", "Uploading"),
    h("progress", { value: 0, "aria-label": file.name }),
  ];
  const shown = toast(h(".sending", h("b", file.name), stage, bar));
  try {
    return await sendFile("uploads", { name: file.name, replace }, file, (fraction) => {
      if (fraction < 1) return (bar.value = fraction);
      bar.removeAttribute("value");
      stage.textContent = "Reading";
    });
  } finally {
    shown.remove();
  }
}
