"use strict";

function openWorkload(hash) {
  const workload = document.getElementById(hash.slice(1));
  if (!workload) return;
  workload.open = true;
  workload.scrollIntoView();
}

// Browsers keep the clipboard from some pages. The code is then left selected.
async function copy(button) {
  const code = button.nextElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("a")) openWorkload(target.hash);
  if (target.matches(".code button")) copy(target);
});
openWorkload(location.hash);
