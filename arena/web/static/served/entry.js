// Sends a bot from /submit and follows its check, and copies commands.
"use strict";

const form = document.querySelector("#upload");
const delivery = document.querySelector("#delivery");
const LOST = "The server is not answering. Try again in a moment.";
const FOR_A_SCRIPT = { Accept: "application/json" }; // or a refusal would come as a page
const RETRY_MS = 3000;

function complain(words) {
  const alert = form.querySelector("[role=alert]");
  [alert.textContent, alert.hidden] = [words, !words];
}

// A proxy answers with a page of its own, which has no `detail`.
function trouble(status, answer) {
  if (answer?.detail) return new Error(answer.detail);
  if (status === 413) return new Error("The organiser's proxy refused a file of this size. Tell them.");
  return new Error(LOST);
}

async function signIn() {
  const { proof, token } = form.elements;
  const response = await fetch(form.action, {
    method: "POST",
    headers: FOR_A_SCRIPT,
    body: new URLSearchParams({ proof: proof.value, token: token.value }),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response?.ok) throw trouble(response?.status, answer);
  proof.value = answer.proof;
  form.querySelector("[data-until-signed-in]").textContent = `Signed in as ${answer.owner}.`;
}

// Unlike fetch, this tells how much has been sent.
function send(file, bar) {
  const [request, body] = [new XMLHttpRequest(), new FormData()];
  body.append("name", form.elements.name.value);
  body.append("file", file);
  return new Promise((resolve, reject) => {
    request.open("POST", form.dataset.upload);
    request.responseType = "json";
    request.setRequestHeader("Accept", FOR_A_SCRIPT.Accept);
    request.setRequestHeader("X-Proof", form.elements.proof.value);
    request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
    request.onloadend = () =>
      request.status === 202 ? resolve() : reject(trouble(request.status, request.response));
    request.send(body);
  });
}

async function submit(event) {
  event.preventDefault();
  const [button, bar] = [form.querySelector("button"), form.querySelector("progress")];
  const [file] = form.elements.file.files;
  if (file.size > Number(form.dataset.limit)) return complain(form.dataset.tooLarge);
  complain("");
  [button.disabled, bar.hidden, bar.value] = [true, false, 0];
  try {
    await file.slice(0, 1).arrayBuffer().catch(() => {
      form.elements.file.value = "";
      throw new Error("It is a folder, or has changed since you chose it. Choose a file or a zip.");
    });
    if (form.elements.token) await signIn();
    await send(file, bar);
    location.assign(form.dataset.upload);
  } catch (error) {
    complain(error.message);
    [button.disabled, bar.hidden] = [false, true];
  }
}

function showChoice() {
  const [file] = form.elements.file.files;
  if (file) form.querySelector("[data-chosen]").textContent = file.name;
  form.querySelector(".drop").classList.toggle("filled", Boolean(file));
  complain("");
}

// The whole page takes a drop, or a near miss would make the browser leave it to show the file.
function drag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  form.querySelector(".drop").classList.toggle("over", event.type === "dragover");
  if (event.type !== "drop") return;
  if (event.dataTransfer.files.length > 1) return complain("Zip those files, and drop the zip.");
  form.elements.file.files = event.dataTransfer.files;
  showChoice();
}

async function follow(shown) {
  const pause = delivery.querySelector("[data-pause]")?.dataset.pause;
  if (!pause) return;
  await new Promise((resume) => setTimeout(resume, pause));
  try {
    const response = await fetch(delivery.dataset.source, { headers: FOR_A_SCRIPT });
    if (response.status === 403) return complain((await response.json()).detail);
    if (!response.ok) throw new Error(LOST);
    const fresh = await response.text();
    if (fresh !== shown) delivery.innerHTML = fresh;
    follow(fresh);
  } catch {
    setTimeout(follow, RETRY_MS, shown);
  }
}

if (form) {
  form.addEventListener("submit", submit);
  form.elements.file.addEventListener("change", showChoice);
  for (const kind of ["dragover", "dragleave", "drop"]) document.addEventListener(kind, drag);
  showChoice();
  follow("");
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const text = target.previousElementSibling;
  getSelection().selectAllChildren(text);
  await navigator.clipboard?.writeText(text.textContent);
  target.textContent = navigator.clipboard ? "Copied" : "Selected";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});

if (navigator.userAgent.includes("Windows")) document.querySelector("[value=PowerShell]")?.click();
